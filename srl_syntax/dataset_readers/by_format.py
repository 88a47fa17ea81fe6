"""One registered reader per format. Unlike `srl_auto`, each rejects files in other formats."""

from allennlp.data import DatasetReader

from srl_syntax.dataset_readers.srl_reader import SrlReader


@DatasetReader.register("conll2005")
class Conll2005Reader(SrlReader):
    format = "conll2005"


@DatasetReader.register("conll2008")
class Conll2008Reader(SrlReader):
    format = "conll2008"


@DatasetReader.register("conll2009")
class Conll2009Reader(SrlReader):
    format = "conll2009"


@DatasetReader.register("conll2012")
class Conll2012Reader(SrlReader):
    format = "conll2012"


@DatasetReader.register("propbank")
class PropBankReader(SrlReader):
    format = "propbank"


@DatasetReader.register("universal_propositions")
class UniversalPropositionsReader(SrlReader):
    format = "universal_propositions"


@DatasetReader.register("finnish_propbank")
class FinnishPropBankReader(SrlReader):
    format = "finnish_propbank"


@DatasetReader.register("framenet")
class FrameNetReader(SrlReader):
    format = "framenet"


@DatasetReader.register("srl_jsonl")
class SrlJsonlReader(SrlReader):
    format = "srl_jsonl"


@DatasetReader.register("bio")
class BioReader(SrlReader):
    format = "bio"


@DatasetReader.register("crfsrl")
class CrfsrlReader(SrlReader):
    format = "crfsrl"


@DatasetReader.register("open_sesame")
class OpenSesameReader(SrlReader):
    format = "open_sesame"


@DatasetReader.register("conllu")
class ConlluReader(SrlReader):
    format = "conllu"
