"""Calls of the C library and of C++ algorithms, on the spans that spans.py describes."""

from spans import anywhere
from statements import Family, Writer, block, mentions

SORT = "qsort(OUT, LEN, sizeof(T), COMPARE);"
DIGITS = 'snprintf(text, sizeof text, "%lu %lx", IN[0] % 99991ul, IN[LEN - 1] + 0ul);'
C_CALLS = [
    "memcpy(OUT, IN, BYTES);",
    "memcpy(OUT + LEN / 2, OUT, LEN / 2 * sizeof(T));",
    "*(unsigned char *)memcpy(OUT, IN, BYTES) += 1u;",
    "memmove(OUT + 1, OUT, (LEN - 1) * sizeof(T));",
    "memmove(OUT, OUT + LEN / 3, (LEN - LEN / 3) * sizeof(T));",
    "memset(OUT + LEN / 2, IN[0] % 251u, (LEN - LEN / 2) * sizeof(T));",
    "memset(OUT, 0, IN[LEN - 1] % (BYTES + 1));",
    "got += memcmp(OUT, IN, BYTES) > 0;",
    "const char *hit = (const char *)memchr(IN, 7, BYTES);\ngot += hit ? hit - (const char *)IN + 1 : 0;",
    "char *hit = (char *)memchr(OUT, 9, BYTES);\nif (hit) *hit = 10;",
    "got += strnlen((const char *)IN, BYTES);",
    "strncpy((char *)OUT, (const char *)IN, BYTES);",
    SORT,
    SORT + "\nconst T key = IN[0];\ngot += bsearch(&key, OUT, LEN, sizeof key, COMPARE) != NULL;",
    SORT + "\nconst T key = OUT[LEN / 2];\nT *hit = (T *)bsearch(&key, OUT, LEN, sizeof key, COMPARE);\n"
    "while (hit > OUT && hit[-1] == key) hit--;\n*hit += 1u;",
    "T *copy = (T *)malloc(LEN * sizeof(T));\nmemcpy(copy, OUT, LEN * sizeof(T));\n"
    "qsort(copy, LEN, sizeof(T), COMPARE);\ngot += copy[LEN / 2];\nfree(copy);",
    "U *copy = (U *)calloc(1, sizeof(U));\ncopy = (U *)realloc(copy, (LEN + 1) * sizeof(U));\n"
    "memcpy(copy + 1, IN, LEN * sizeof(U));\nOUT[0] += copy[0] + 1ul + copy[LEN];\nfree(copy);",
    'got += snprintf((char *)OUT, BYTES, "%lu", IN[LEN / 2] + 0ul);',
    'snprintf((char *)OUT, BYTES, "%u", (unsigned)IN[0] % 999u);\ngot += strtol((const char *)OUT, NULL, 10);',
    DIGITS + "\nchar *rest;\ngot += strtol(text, &rest, 10);\nOUT[0] = strtoul(rest, NULL, 16);",
    DIGITS + '\nunsigned long first = 0;\ngot += sscanf(text, "%lu", &first);\nOUT[LEN - 1] += first;',
    DIGITS + "\ngot += atoi(text) + strlen(strchr(text, ' '));",
    DIGITS + '\ngot += sscanf(text, "%hhu", (unsigned char *)OUT);',
    DIGITS + '\nchar *rest;\nfor (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))\n'
    "  got = got * 31 + strlen(word);",
    'strcpy(text, "9");\nstrncat(text, "99999999999999999999999", IN[0] % 23u);\nerrno = 0;\n'
    "got += strtol(text, NULL, 10);\ngot += errno == ERANGE;",
    "unsigned state = IN[0];\nfor (int q = 0; q < LEN; q++) OUT[q] += (unsigned)rand_r(&state);",
    "int exponent;\ngot += (unsigned long)(1024 * frexp(IN[0], &exponent));\nOUT[0] ^= exponent;",
]

ODD = "[](unsigned long x) { return x % 2 == 1; }"
ALGORITHMS = [
    "std::copy(IN, IN + LEN, OUT);",
    "std::copy_n(IN, LEN / 2, OUT + LEN / 2);",
    "std::copy_backward(IN, IN + LEN / 2, OUT + LEN);",
    "std::move(OUT + 1, OUT + LEN, OUT);",
    "std::reverse_copy(IN, IN + LEN, OUT);",
    "std::copy(IN, IN + LEN / 2, std::make_reverse_iterator(OUT + LEN));",
    f"got += std::copy_if(IN, IN + LEN, OUT, {ODD}) - OUT;",
    "std::fill(OUT + LEN / 3, OUT + LEN, IN[0]);",
    "std::fill_n(OUT, IN[0] % (unsigned)LEN, 5u);",
    "std::iota(OUT, OUT + LEN, IN[LEN - 1]);",
    "std::generate(OUT, OUT + LEN, [&] { return got = got * 5 + 1; });",
    "std::reverse(OUT, OUT + LEN);",
    "std::rotate(OUT, OUT + IN[0] % (unsigned)LEN, OUT + LEN);",
    "std::swap_ranges(OUT, OUT + LEN / 2, OUT + LEN / 2);",
    "std::iter_swap(OUT, OUT + LEN - 1);",
    "std::replace(OUT, OUT + LEN, T(OUT[LEN / 2]), T(IN[0]));",
    "std::fill(std::unique(OUT, OUT + LEN), OUT + LEN, 1u);",
    "std::fill(std::remove(OUT, OUT + LEN, T(OUT[0])), OUT + LEN, 2u);",
    "got += std::next_permutation(OUT, OUT + LEN);",
    "std::sort(OUT, OUT + LEN);\ngot += std::lower_bound(OUT, OUT + LEN, T(IN[0])) - OUT;",
    "std::sort(OUT, OUT + LEN, std::greater<T>());",
    "std::stable_sort(OUT + LEN / 3, OUT + LEN);",
    "std::transform(IN, IN + LEN, OUT, [](U x) { return 3u * x + 1u; });",
    "std::transform(IN, IN + LEN, OUT, OUT, std::plus<unsigned long>());",
    "std::transform(OUT, OUT + LEN, OUT, [&](T x) { return x + 1ul + IN[x % (unsigned)LEN]; });",
    "std::for_each(OUT, OUT + LEN, [&](T &x) { got += x++; });",
    "std::partial_sum(IN, IN + LEN, OUT);",
    "std::adjacent_difference(IN, IN + LEN, OUT);",
    "got += std::accumulate(IN, IN + LEN, 0ul);",
    "got += std::inner_product(IN, IN + LEN, OUT, 0ul, std::plus<unsigned long>(), std::multiplies<unsigned long>());",
    f"got += std::count_if(IN, IN + LEN, {ODD});",
    "got += std::find(IN, IN + LEN, IN[LEN - 1]) - IN;",
    "got += std::mismatch(IN, IN + LEN, OUT).first - IN;",
    "got += std::lexicographical_compare(IN, IN + LEN, OUT, OUT + LEN);",
    "*std::min_element(OUT, OUT + LEN) += *std::max_element(IN, IN + LEN);",
    "auto ends = std::minmax_element(OUT, OUT + LEN);\nstd::swap(*ends.first, *ends.second);",
]


def some_of(writer: Writer, calls: list[str]) -> str:
    code = "\n".join(map(block, writer.random.choices(calls, k=writer.random.randint(1, 2))))
    return anywhere(writer, code, "char text[48];" if mentions(code, "text") else "", "text")


FAMILIES = [
    Family(4, lambda writer: some_of(writer, C_CALLS), "#include <errno.h>\n#include <math.h>\n"),
    Family(4, lambda writer: some_of(writer, ALGORITHMS), "#include <algorithm>\n#include <numeric>\n", "cpp"),
]
