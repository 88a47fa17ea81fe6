"""Small random files in the formats of GloVe, fastText and ELMo."""

import gzip
import json
import zipfile

import h5py
import numpy as np

# None of these but `the` is in the fixtures.
WORDS = ["the", "zebra", "Zebra", "no\u00a0break", "next\x85line", "quagga"]


def vector_of(word, dim):
    return np.random.default_rng(WORDS.index(word)).normal(size=dim).round(4)


def _table(dim, ending):
    return "".join(f"{word} {' '.join(map(str, vector_of(word, dim)))}{ending}" for word in WORDS)


def _write_elmo(folder):
    filters, dim, cell = [[1, 4], [2, 4]], 8, 12
    characters = {"activation": "relu", "filters": filters, "n_highway": 1, "n_characters": 262}
    characters |= {"embedding": {"dim": 4}, "max_characters_per_token": 50}
    lstm = {"use_skip_connections": True, "projection_dim": dim, "dim": cell, "n_layers": 2}
    lstm |= {"cell_clip": 3, "proj_clip": 3}
    (folder / "options.json").write_text(json.dumps({"char_cnn": characters, "lstm": lstm}))
    shapes = {"char_embed": (261, 4), "CNN_proj/W_proj": (8, dim), "CNN_proj/b_proj": (dim,)}
    for i, (width, count) in enumerate(filters):
        shapes |= {f"CNN/W_cnn_{i}": (1, width, 4, count), f"CNN/b_cnn_{i}": (count,)}
    for gate in ("transform", "carry"):
        shapes |= {f"CNN_high_0/W_{gate}": (8, 8), f"CNN_high_0/b_{gate}": (8,)}
    for direction in (0, 1):
        for layer in (0, 1):
            name = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
            shapes |= {f"{name}/W_0": (2 * dim, 4 * cell), f"{name}/B": (4 * cell,)}
            shapes[f"{name}/W_P_0"] = (cell, dim)
    rng = np.random.default_rng(0)
    with h5py.File(folder / "weights.hdf5", "w") as file:
        for name, shape in shapes.items():
            file[name] = rng.normal(0, 0.3, shape).astype("float32")


def write_all(folder):
    """Give the `files` argument of a config. Each file is packed as its publisher's is."""
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / "glove.zip", "w") as archive:
        archive.writestr("glove.50d.txt", _table(50, "\n"))
        archive.writestr("glove.100d.txt", _table(100, "\n"))
    with gzip.open(folder / "cc.vec.gz", "wt", encoding="utf-8") as file:
        file.write(f"{len(WORDS)} 300\n" + _table(300, " \n"))
    _write_elmo(folder)
    return {
        "glove": f"({folder / 'glove.zip'})#glove.100d.txt",
        "fasttext": str(folder / "cc.vec.gz"),
        "elmo_options": str(folder / "options.json"),
        "elmo_weights": str(folder / "weights.hdf5"),
    }
