"""Plain-language glosses of PropBank's roles. docs/glossary.md has an example of each."""

from srl_syntax.data.roles import normalize_role

ROLE_GLOSSES = {
    "ARG0": "who or what does it",
    "ARG1": "who or what it happens to",
    "ARG2": "to whom, with what, or as what",
    "ARG3": "from where, or for whom",
    "ARG4": "to where",
    "ARG5": "in which direction",
    "ARGA": "who makes another do it",
    "ARGM-ADJ": "what kind",
    "ARGM-ADV": "under what conditions",
    "ARGM-CAU": "why",
    "ARGM-COM": "together with whom",
    "ARGM-CXN": "part of a comparison",
    "ARGM-DIR": "which way",
    "ARGM-DIS": "link to the rest of the text",
    "ARGM-DSP": "the quoted words",
    "ARGM-EXT": "how much",
    "ARGM-GOL": "toward or for whom",
    "ARGM-LOC": "where",
    "ARGM-LVB": "the light verb",
    "ARGM-MNR": "how",
    "ARGM-MOD": "will, can, must and the like",
    "ARGM-NEG": "not",
    "ARGM-PRD": "in what state",
    "ARGM-PRP": "what for",
    "ARGM-PRR": "the real action",
    "ARGM-REC": "by oneself, or each other",
    "ARGM-TMP": "when",
}


def get_role_gloss(role: str) -> str | None:
    """Return the gloss of a PropBank `role`.

    Return `None` for any other role, such as a frame element, whose name is self-explanatory.
    """
    role = normalize_role(role)
    if role[:2] in ("C-", "R-") and (gloss := get_role_gloss(role[2:])):
        return f"{gloss}, continued" if role[0] == "C" else f"stands for {gloss}"
    return ROLE_GLOSSES.get(role.removesuffix("-DSP") if role != "ARGM-DSP" else role)
