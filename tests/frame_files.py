"""Frame files in PropBank's layout, for a few of the fixtures' verbs and some others."""

# A roleset, its meaning, its aliases, and the meanings of its roles.
ROLESETS = [
    ("sell.01", "commerce", "sell:v sale:n", "seller, goods, buyer, price"),
    ("give.01", "transfer", "give:v", "giver, gift, recipient"),
    ("give_up.07", "abandon", "give_up:v", "quitter, thing abandoned"),
    ("lay.01", "put down", "lay:v", "placer, thing placed"),
    ("lay_off.02", "dismiss", "lay_off:v layoff:n", "employer, employee"),
    ("lie.07", "be flat", "lie:v", "cause, thing lying"),
    ("wind.01", "coil", "wind:v", "winder, thing coiled"),
    ("wound.01", "injure", "wound:v wound:n", "attacker, victim"),
    ("put_up_with.04", "tolerate", "put_up_with:v", "bearer, nuisance"),
]


def roleset(name, meaning, aliases, roles, examples=""):
    pairs = (alias.split(":") for alias in aliases.split())
    parts = "".join(f'<alias pos="{kind}">{lemma}</alias>' for lemma, kind in pairs)
    numbered = "".join(f'<role n="{n}" descr="{d}"/>' for n, d in enumerate(roles.split(", ")))
    inner = f"<aliases>{parts}</aliases><roles>{numbered}</roles>{examples}"
    return f'<roleset id="{name}" name="{meaning}">{inner}</roleset>'


def write_frames(folder, rolesets=ROLESETS):
    folder.mkdir(parents=True)
    for entry in rolesets:
        (folder / f"{entry[0]}.xml").write_text(f"<frameset>{roleset(*entry)}</frameset>")
    return folder
