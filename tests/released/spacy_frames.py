"""The frames of a spaCy `Doc` as JSON values, for comparison with stored ones."""


def serialize_frames(doc):
    return [
        {
            "predicate": frame.predicate.i,
            "sense": frame.sense,
            "meaning": frame.meaning,
            "arguments": [[a.role, a.span.start, a.span.end, a.meaning] for a in frame.arguments],
        }
        for frame in doc._.frames
    ]
