"""The ways in which programs keep arrays. Each is a row of text patterns."""

import math
import re
from dataclasses import dataclass
from random import Random

from subscripts import Extent

BYTES = {"unsigned char": 1, "unsigned short": 2, "unsigned": 4, "unsigned long": 8}
TYPES = ("unsigned", "unsigned", "unsigned long", "unsigned long", "unsigned short", "unsigned char")
FIELDS = ("x", "y", "z")


@dataclass(frozen=True)
class Kind:
    """In the patterns, A or NAME is the name, T the type, R and C the first two extents, COUNT the product of all.
    SHAPE is the extents in brackets and INNER all but the first; FIXED_ ones are numbers. INDICES is a subscript in
    brackets for each extent, LIST the same with commas, and FLAT their combination."""

    declare: str
    parameter: str
    element: str = "A{INDICES}"
    release: str = ""
    swap: str = ""
    spread: str = "A"
    section: str = ""  # Row {I}, for a clause.
    language: str = ""
    ranks: tuple[int, ...] = (1, 2, 3)
    contiguous: bool = True
    most_elements: int = 10**9


SWAP = "{{ __typeof__(A) old = A; A = B; B = old; }}"
FLAT, SHAPED, FLAT_ROW = "A[{FLAT}]", "A{SHAPE}", "A[({I}) * {C}:{C}]"
ROW = "A[{I}][0:{C}]"
KINDS = [
    Kind("static T A{FIXED_SHAPE};", "T A{FIXED_SHAPE}", section=ROW),
    Kind("T A{FIXED_SHAPE};", "T A{FIXED_SHAPE}", section=ROW, most_elements=20000),
    Kind("T A{SHAPE};", "T A{SHAPE}", section=ROW, language="c", most_elements=20000),
    Kind("T (*A){INNER} = malloc({R} * sizeof *A);", "T (*A){INNER}", release="free(A);", swap=SWAP, section=ROW,
         language="c"),
    Kind("auto *A = new T[{R}]{FIXED_INNER};", "T (*A){FIXED_INNER}", release="delete[] A;", swap=SWAP, section=ROW,
         language="cpp"),
    Kind("T *A = (T *)malloc(sizeof(T) * {COUNT});", "T *A", FLAT, "free(A);", SWAP, SHAPED, FLAT_ROW),
    Kind("T *A = (T *)calloc({COUNT} + 9, sizeof(T)) + 5;", "T *A", FLAT, "free(A - 5);", SWAP, SHAPED, FLAT_ROW),
    Kind("T **A = (T **)malloc({R} * sizeof *A);\n"
         "for (int i = 0; i < {R}; i++) A[i] = (T *)malloc({C} * sizeof(T));", "T **A",
         release="for (int i = 0; i < {R}; i++) free(A[i]);\nfree(A);", swap=SWAP, section=ROW, ranks=(2,),
         contiguous=False),
    # Rows that are long enough to be joined, with other blocks between them.
    Kind("T **A = (T **)malloc(2 * {R} * sizeof *A);\n"
         "for (int i = 0; i < 2 * {R}; i++) A[i / 2 + i % 2 * {R}] = (T *)malloc({C} * sizeof(T) + 256);", "T **A",
         release="for (int i = 0; i < 2 * {R}; i++) free(A[i]);\nfree(A);", swap=SWAP, section=ROW, ranks=(2,),
         contiguous=False),
    Kind("T ***A = (T ***)malloc({R} * sizeof *A);\nfor (int i = 0; i < {R}; i++) {{\n"
         "A[i] = (T **)malloc({C} * sizeof **A);\n"
         "for (int j = 0; j < {C}; j++) A[i][j] = (T *)malloc({LENGTH} * sizeof(T) + 256);\n}}", "T ***A",
         release="for (int i = 0; i < {R}; i++) {{\nfor (int j = 0; j < {C}; j++) free(A[i][j]);\nfree(A[i]);\n}}\n"
         "free(A);", swap=SWAP, ranks=(3,), contiguous=False),
    Kind("T **A = (T **)malloc({R} * sizeof *A);\nA[0] = (T *)malloc(sizeof(T) * {COUNT});\n"
         "for (int i = 1; i < {R}; i++) A[i] = A[0] + i * {C};", "T **A", release="free(A[0]);\nfree(A);", swap=SWAP,
         section=ROW, ranks=(2,)),
    Kind("Held_{TAG} A = {{(T *)malloc(sizeof(T) * {COUNT}), {C}}};", "Held_{TAG} A",
         "A.data[({FIRST}) * A.width + ({LAST})]", "free(A.data);", SWAP, "A.data{SHAPE}", ranks=(2,)),
    Kind("Cell *A = (Cell *)calloc({COUNT}, sizeof(Cell));", "Cell *A", "A[{FLAT}].{FIELD}", "free(A);", SWAP,
         "A{SHAPE}", contiguous=False),
    Kind("std::vector<T> A({COUNT});", "std::vector<T> &A", FLAT, swap="A.swap(B);", spread=SHAPED, language="cpp"),
    Kind("std::vector<std::vector<T>> A({R}, std::vector<T>({C}));", "std::vector<std::vector<T>> &A",
         swap="std::swap(A, B);", language="cpp", ranks=(2,), contiguous=False),
    Kind("Grid<T> A({R}, {C});", "Grid<T> &A", "A({LIST})", swap="std::swap(A, B);", language="cpp", ranks=(2,)),
]


def shifted_kinds(low: str) -> list[Kind]:
    """Arrays on the heap whose subscripts start at `low`, as in Numerical Recipes."""
    row, column = f"[(long)({{FIRST}}) + {low}]", f"[(long)({{LAST}}) + {low}]"
    table = f"T **A = (T **)malloc({{R}} * sizeof *A) - {low};\n"
    rows = f"for (int i = {low}; i < {{R}} + {low}; i++)"
    return [
        Kind(f"T *A = (T *)malloc(sizeof(T) * {{COUNT}}) - {low};", "T *A", f"A[(long)({{FLAT}}) + {low}]",
             f"free(A + {low});", SWAP, f"(A + {low}){{SHAPE}}", f"A[(long)({{I}}) * {{C}} + {low}:{{C}}]"),
        Kind(f"T (*A){{FIXED_INNER}} = (T (*){{FIXED_INNER}})malloc({{R}} * sizeof *A) - {low};",
             "T (*A){FIXED_INNER}", f"A{row}[{{LAST}}]", f"free(A + {low});", SWAP, ranks=(2,)),
        Kind(f"{table}{rows} A[i] = (T *)malloc({{C}} * sizeof(T)) - {low};", "T **A", f"A{row}{column}",
             f"{rows} free(A[i] + {low});\nfree(A + {low});", SWAP, ranks=(2,), contiguous=False),
        Kind(f"{table}A[{low}] = (T *)malloc(sizeof(T) * {{COUNT}}) - {low};\n"
             f"{rows} A[i] = A[{low}] + (i - {low}) * {{C}};", "T **A", f"A{row}{column}",
             f"free(A[{low}] + {low});\nfree(A + {low});", SWAP, ranks=(2,)),
    ]


LOWER_BOUNDS = ("1", "1", "1", "100", "(-3)", "(-{R} / 2)")
SHIFTED_KINDS = [kind for low in LOWER_BOUNDS for kind in shifted_kinds(low)] + [
    Kind(f"{place}T {{NAME}}_store[{{FIXED_COUNT}}];\nT *A = {{NAME}}_store - {low};", "T *A",
         f"A[(long)({{FLAT}}) + {low}]", swap=SWAP, spread=f"(A + {low}){{SHAPE}}", most_elements=20000)
    for place, low in [("static ", "1"), ("", "1"), ("static ", "(-{R} / 2)")]
]


def tag(element_type: str) -> str:
    return element_type.split()[-1]


def holder(element_type: str) -> str:
    return f"typedef struct {{ {element_type} *data; int width; }} Held_{tag(element_type)};\n"


@dataclass(frozen=True)
class Array:
    """Arrays with different names or fields share no memory. A `pointer` stands in for the name in subscripts, which
    then start at `low`."""

    name: str
    kind: Kind
    type: str
    shape: tuple[Extent, ...]
    field: str = ""
    pointer: str = ""
    low: int = 0

    @property
    def elements(self) -> int:
        return math.prod(extent.value for extent in self.shape)

    @property
    def count(self) -> str:
        return " * ".join(extent.name for extent in self.shape)

    def text(self, pattern: str, other: str = "", **more: str) -> str:
        names = [extent.name for extent in self.shape]
        numbers = [str(extent.value) for extent in self.shape]
        words = {"A": self.name, "B": other, "T": self.type}
        return re.sub(r"\b[ABT]\b", lambda word: words[word[0]], pattern).format(
            R=names[0], C=(names + ["1"])[1], LENGTH=names[-1], COUNT=self.count,
            TAG=tag(self.type), FIELD=self.field,
            NAME=self.name, SHAPE=brackets(names), INNER=brackets(names[1:]), FIXED_COUNT=self.elements,
            FIXED_SHAPE=brackets(numbers), FIXED_INNER=brackets(numbers[1:]), **more)

    def at(self, indices: list[str]) -> str:
        flat = indices[0]
        for index, extent in zip(indices[1:], self.shape[1:]):
            flat = f"{grouped(flat)} * {extent.name} + {grouped(index)}"
        if self.pointer:
            return f"{self.pointer}[(long)({flat}) + ({self.low})]"
        return self.text(self.kind.element, INDICES=brackets(indices), LIST=", ".join(indices), FLAT=flat,
                         FIRST=indices[0], LAST=indices[-1])

    @property
    def start(self) -> str:
        return "&" + self.at(["0"] * len(self.shape))

    def overlaps(self, other: "Array") -> bool:
        return (self.name, self.field) == (other.name, other.field)


def brackets(words: list[str]) -> str:
    return "".join(f"[{word}]" for word in words)


def grouped(text: str) -> str:
    return text if text.isalnum() else f"({text})"


def make_arrays(random: Random, names: list[str], shape: tuple[Extent, ...], language: str,
                element_type: str = "") -> list[Array]:
    """Arrays of one kind and type, so that they can be swapped. An array of cells gives one for each field."""
    elements = math.prod(extent.value for extent in shape)
    kind = random.choice([
        kind for kind in (SHIFTED_KINDS if random.random() < 0.2 else KINDS)
        if kind.language in ("", language) and len(shape) in kind.ranks and elements <= kind.most_elements
        and not (element_type and "{FIELD}" in kind.element)
    ])
    fields = FIELDS if "{FIELD}" in kind.element else ("",)
    element_type = element_type or random.choice(TYPES)
    return [Array(name, kind, element_type, shape, field) for name in names for field in fields]
