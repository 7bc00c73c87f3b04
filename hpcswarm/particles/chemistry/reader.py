"""Read a recipe as people paste it: `count * (R, Vn, Vm, c1, c2, c3, c4, c5)` for each species."""

import io
import os
import re
import unicodedata
from pathlib import Path
from typing import Any

from hpcswarm.errors import InputError, unknown
from hpcswarm.particles.chemistry.recipes import RECIPES, SYMBOLS, Recipe, Species

LARGEST = 1e9
MOST_SPECIES, MOST_BYTES = 10_000, 2_000_000

_SIZE = len(Species._fields)
# Groups are atomic and never possessive, which Python before 3.11.5 gets wrong.
_NUMBER = r"[-+]?(?:\d++\.?+\d*+|\.\d++)(?>[eE][-+]?\d++|)"
_TIMES = r"[*×]|(?<![^\W\d])[xX](?![^\W\d])"
_MARK = rf"{_TIMES}|[][(){{}}]"
_TOKEN = re.compile(rf"""{_MARK}|(?:(?!{_MARK})[^\s,;|"'])+""")
_SPECIES_OPENING = re.compile(rf"(?<![\w.])[-+]?\d[\d.]*+\s*+(?:{_TIMES})\s*+[(\[]")
_NAME_IN_A_LIST = re.compile(
    r"(?![\d.\"]++\s*+[,;\t]).{0,99}?[^\W\d_]{2}.{0,99}?[,;:\t]\s*+(?=[-+.\d])"
)
_SIDE = re.compile(r"\W*+side\b[\s=:,;]*+([-+.\d][-+.\w]*+(?:,\d+)?)[\s,;\"]*+", re.IGNORECASE)

Lines = list[tuple[int, str]]


def read_recipe(source: Recipe | str | os.PathLike[str]) -> Recipe:
    """The recipe in a file, with a name in `RECIPES`, or in a text. A file comes before a name."""
    if isinstance(source, Recipe):
        return parse_recipe(str(source))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"recipe = {source!r:.60}: give a name, a file or the recipe's text")
    text = os.fspath(source)
    path = Path(os.path.expanduser(text))
    if os.path.exists(path) and not os.path.isdir(path):
        from hpcswarm.tables.text import opened

        with opened(path) as file:
            return parse_recipe(file.read(MOST_BYTES + 1), text)
    for name, recipe in RECIPES.items():
        if name.replace("-", "") == re.sub(r"[-_\s]", "", text.lower()):
            return recipe
    if "\n" in text or "*" in text or (_is_mostly_numbers(text) and "/" not in text):
        return parse_recipe(text)
    if path.suffix or "/" in text:
        raise InputError(
            f"{text}: there is no such file; `hpcswarm recipe` lists the named recipes"
        )
    raise unknown("recipe", text, RECIPES)


def parse_recipe(text: str, source: str = "the recipe") -> Recipe:
    """The recipe in a text. Nothing is clamped, scaled or rounded.

    Args:
        text: Any name, the species, and perhaps a line such as `side = 100`.
        source: What errors call the text.
    """
    if len(text) > MOST_BYTES:
        raise InputError(f"{source} is longer than the limit of {MOST_BYTES:,} characters")
    if "\0" in text:
        raise InputError(f"{source} is not UTF-8 text: save it as plain text in UTF-8")
    lines, side = [], None
    for number, line in _plain_lines(text):
        if stated := _SIDE.fullmatch(line):
            where = f"{source}, line {number}"
            if side is not None:
                raise InputError(f"{where}: the side is given twice")
            side = checked("side", stated[1], where)
        elif not _is_a_header(line, f"{source}, line {number}"):
            lines.append((number, line))
    name, lines = _without_name(lines)
    species = _species_in(_with_decimal_points(lines, source), source)
    if not species:
        raise InputError(f"{source} has no species: write count * (R, Vn, Vm, c1, c2, c3, c4, c5)")
    return Recipe(tuple(species), name, side)


def checked(name: str, value: Any, where: str = "") -> Any:
    """A count as an int, or another parameter as a float."""
    text = str(value).strip()
    if not re.fullmatch(_NUMBER, text):
        demand = "must be a number"
    elif float(text) < 0 or (name == "side" and float(text) == 0):
        demand = "must be above 0" if name == "side" else "must not be negative"
    elif float(text) > LARGEST:
        demand = f"must be at most {LARGEST:g}"
    elif not name.startswith("count"):
        return abs(float(text))
    elif float(text).is_integer():
        return int(float(text))
    else:
        demand = "must be a whole number"
    raise InputError(f"{where and where + ': '}{name} = {text[:40]}: {demand}")


def _plain_lines(text: str) -> Lines:
    """Those that say anything, without comments, Markdown and a word processor's characters."""
    text = unicodedata.normalize("NFKC", text).translate({0x2212: "-", 0x2013: "-", 0x2217: "*"})
    text = re.sub(r"[\u200b\ufeff]|\\(?=\*)|^[ \t]*+[>•][> \t]*+", "", text, flags=re.MULTILINE)
    lines = (
        re.sub(r"(#(?!\d|N/A|[A-Z/0]+[!?])|//).*", "", line).strip()
        for line in io.StringIO(text, None)
    )
    return [(n, line) for n, line in enumerate(lines, 1) if re.search(rf"\w|{_MARK}", line)]


def _is_a_header(line: str, where: str) -> bool:
    """Whether a line names the columns. It must not give them in another order."""
    words = re.findall(r"\w+", line.lower().replace("top speed", "top_speed"))
    named = [name for word in words if (name := SYMBOLS.get(word, word)) in Species._fields]
    if len(named) < 5:
        return False
    if named != sorted(named, key=Species._fields.index):
        raise InputError(f"{where}: put the columns in the order count, R, Vn, Vm, c1 to c5")
    return not _is_mostly_numbers(line)


def _is_mostly_numbers(line: str) -> bool:
    return sum(bool(re.fullmatch(_NUMBER, token)) for token in _TOKEN.findall(line)) >= 5


def _opens_a_species(line: str) -> bool:
    return bool(re.search(rf"^\d++\s*+\*|(?:{_TIMES})\s*+[(\[]", line))


def _without_name(lines: Lines) -> tuple[str, Lines]:
    """The first of the lines of words at the top, and the lines of the species."""
    names = []
    for k, (number, line) in enumerate(lines):
        opening = _SPECIES_OPENING.search(line)
        if _opens_a_species(line) or _is_mostly_numbers(line):
            # The name may share the first species' line.
            listed = None if _opens_a_species(line) else _NAME_IN_A_LIST.match(line)
            start = opening.start() if opening else listed.end() if listed else 0
            if _is_mostly_numbers(line[:start]) or not re.search(r"[^\W\d]", line[:start]):
                start = 0
            names.append(line[:start])
            lines = [(number, line[start:]), *lines[k + 1 :]]
            break
        begins_a_species = re.fullmatch(rf"(?>{_NUMBER}(?![-+.\d])|{_MARK}|[\s,;|])*", line)
        # A name such as 2001 is no count if another count follows.
        follows = k + 1 < len(lines) and _SPECIES_OPENING.match(lines[k + 1][1])
        if begins_a_species and not (follows and not re.search(_MARK, line)):
            lines = lines[k:]
            break
        names.append(line)
    else:
        lines = []
    return next(iter(names), "").strip(' \t,;:"'), lines


def _with_decimal_points(lines: Lines, source: str) -> Lines:
    """Commas are decimal if there is no point, and they cannot be what separates the numbers."""
    text = "\n".join(line for _, line in lines)
    for number, line in lines:
        if grouped := re.search(r"(?<![\d.,])\d{1,3}[,.]\d{3}(?=\s*\*)", line):
            raise InputError(
                f"{source}, line {number}: write the count {grouped[0]} as digits only"
            )
    if "." in text or re.search(r"\d,\d+,\d", text) or not re.search(r"\d,?[\s;|\"]+,?\"?\d", text):
        return lines
    return [(number, re.sub(r"(?<=\d),(?=\d)", ".", line)) for number, line in lines]


def _species_in(lines: Lines, source: str) -> list[Species]:
    """Take numbers nine at a time. Stars and brackets may be left out, but not misplaced."""
    species: list[Species] = []
    values: list[Any] = []
    began, first_ragged, bracket_is_open = 0, None, False

    def incomplete(line: int, numbers: int) -> InputError:
        return InputError(
            f"{source}, line {line}: this species has {numbers} numbers; it needs a count and "
            "eight more, as in count * (R, Vn, Vm, c1, c2, c3, c4, c5)"
        )

    for number, line in lines:
        where = f"{source}, line {number}"
        for token in _TOKEN.findall(line):
            if token in ")]}":
                if values:
                    raise incomplete(began, len(values))
                first_ragged, bracket_is_open = None, False
            elif re.fullmatch(_MARK, token):
                if len(values) > 1:
                    raise incomplete(began, len(values) - 1)
                if not values and token not in "([{":
                    countless = InputError(f"{where}: there is no count before {token}")
                    raise incomplete(*first_ragged) if first_ragged else countless
                bracket_is_open |= bool(values) and token in "([{"
            elif not values and not re.match(r"[-+.\d]", token):
                raise InputError(
                    f"{where}: {token[:40]!r} is not a number; a file holds one recipe, with its "
                    "name at the top"
                )
            elif not values and bracket_is_open and number == began:
                raise InputError(f"{where}: more than eight numbers in a bracket, or no ')'")
            else:
                began = began if values else number
                try:
                    values.append(checked(Species._fields[len(values)], token, where))
                except InputError as error:
                    # A number too few or too many further up shifts a fraction into the count.
                    if first_ragged and not values:
                        raise incomplete(*first_ragged) from None
                    if species and not values:
                        raise InputError(f"{error}, or the species before is too long") from None
                    raise
                if len(values) == _SIZE:
                    species.append(Species(*values))
                    values = []
        if values and not first_ragged and _is_mostly_numbers(line):
            first_ragged = number, len(values) + _SIZE * (len(values) < 4)
        if len(species) > MOST_SPECIES:
            raise InputError(f"{source} has more than the limit of {MOST_SPECIES:,} species")
    if values:
        raise incomplete(*first_ragged or (began, len(values)))
    return species
