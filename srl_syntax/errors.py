"""Errors caused by invalid input. Each message is one line, meant for the user."""


class InputError(ValueError):
    """The user's data, request or option is invalid. It is not a bug in the program."""


class FileError(InputError):
    """An error in a file, formatted as `FILE:LINE: message`, or `FILE: message` without a line."""

    def __init__(self, path: object, line: int | None, message: object) -> None:
        super().__init__(str(path), line, str(message))

    def __str__(self) -> str:
        path, line, message = self.args
        return f"{path}: {message}" if line is None else f"{path}:{line}: {message}"


class LanguageError(InputError):
    """Raw text is in a language that the model was not trained on."""


class PartialFailureError(InputError):
    """Part of the input was invalid, and the rest was processed."""


class WordError(InputError):
    """An error at the word `index` of a sentence, which a reader maps to a line number."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(index, message)
        self.index = index

    def __str__(self) -> str:
        return str(self.args[1])


def printable(text: str) -> str:
    """Escape the control characters in `text`, so that a terminal does not interpret them."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def format_error(error: BaseException) -> str:
    """Return the message of `error` as one printable line."""
    if isinstance(error, InputError):
        return printable(str(error))
    return printable(" ".join(str(error).split()))
