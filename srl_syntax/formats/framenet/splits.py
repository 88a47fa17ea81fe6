"""The standard split of FrameNet's full-text documents, as open-sesame has it for 1.5 and 1.7."""

from pathlib import Path

from srl_syntax.common.files.compression import strip_compression_suffix

_DEV_DOCUMENTS = (
    "ANC__110CYL072",
    "KBEval__MIT",
    "LUCorpus-v0.3__20000415_apw_eng-NEW",
    "LUCorpus-v0.3__ENRON-pearson-email-25jul02",
    "Miscellaneous__Hijack",
    "NTI__NorthKorea_NuclearOverview",
    "NTI__WMDNews_062606",
    "PropBank__TicketSplitting",
)
_TEST_DOCUMENTS = (
    "ANC__110CYL067",
    "ANC__110CYL069",
    "ANC__112C-L013",
    "ANC__IntroHongKong",
    "ANC__StephanopoulosCrimes",
    "ANC__WhereToHongKong",
    "KBEval__Brandeis",
    "KBEval__Stanford",
    "KBEval__atm",
    "KBEval__cycorp",
    "KBEval__parc",
    "KBEval__utd-icsi",
    "LUCorpus-v0.3__20000410_nyt-NEW",
    "LUCorpus-v0.3__AFGP-2002-602187-Trans",
    "LUCorpus-v0.3__IZ-060316-01-Trans-1",
    "LUCorpus-v0.3__SNO-525",
    "LUCorpus-v0.3__enron-thread-159550",
    "LUCorpus-v0.3__sw2025-ms98-a-trans.ascii-1-NEW",
    "Miscellaneous__Hound-Ch14",
    "Miscellaneous__SadatAssassination",
    "NTI__NorthKorea_Introduction",
    "NTI__Syria_NuclearOverview",
    "PropBank__AetnaLifeAndCasualty",
)


def get_framenet_split(file: Path) -> str:
    """Return `train`, `dev` or `test` for the full-text document `file`."""
    document = Path(strip_compression_suffix(file)).stem
    if document in _DEV_DOCUMENTS:
        return "dev"
    return "test" if document in _TEST_DOCUMENTS else "train"


def is_framenet_split(path: Path) -> bool:
    """Whether `path` is `RELEASE/train`, `RELEASE/dev` or `RELEASE/test`.

    Such a path does not exist on disk. It names a subset of the documents in `RELEASE/fulltext`.
    """
    is_release = (path.parent / "fulltext").is_dir()
    return is_release and path.name in ("train", "dev", "test") and not path.exists()
