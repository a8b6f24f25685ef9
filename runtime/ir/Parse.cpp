#include "ir/Footprint.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>

namespace hpdl::ir {
namespace {

using Word = std::string_view;

// Each of these is in the order of its enumeration.
constexpr auto kindNames = std::to_array<Word>({"independent", "single", "decompose", "plain"});
constexpr auto clauseNames = std::to_array<Word>({"none", "static", "cyclic", "dynamic"});
constexpr auto storageNames = std::to_array<Word>({"heap", "static", "stack", "object"});
constexpr auto verbNames = std::to_array<Word>(
    {"read", "write", "update", "scratch", "private", "reduce", "with", "release", "string", "vector"});
constexpr auto ruleNames =
    std::to_array<Word>({"sum", "product", "and", "or", "xor", "all", "any", "greater", "less",
                         "greater_equal", "less_equal", "fmax", "fmin", "flag", "last_index"});
constexpr auto typeNames = std::to_array<Word>(
    {"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "bool", "f32", "f64", "f80", "c32", "c64", "c80"});
constexpr auto typeSizes = std::to_array<Int>(
    {1, 2, 4, 8, 1, 2, 4, 8, 1, 4, 8, sizeof(long double), 8, 16, 2 * sizeof(long double)});

struct Function {
  Word name;
  Op op;
  /// A letter for each operand: integer, pointer or either.
  Word operands;
};

/// A name that ends in `_` is followed by a type.
constexpr auto functions = std::to_array<Function>({
    {"range", Op::Range, "iii"},
    {"div", Op::Div, "ii"},
    {"mod", Op::Mod, "ii"},
    {"udiv", Op::Udiv, "ii"},
    {"umod", Op::Umod, "ii"},
    {"shr", Op::Shr, "ii"},
    {"band", Op::Band, "ii"},
    {"min", Op::Min, "ii"},
    {"max", Op::Max, "ii"},
    {"wrap_", Op::Wrap, "i"},
    {"lt", Op::Lt, "ii"},
    {"ult", Op::Ult, "ii"},
    {"eq", Op::Eq, "ee"},
    {"not", Op::Not, "e"},
    {"both", Op::Both, "ee"},
    {"select", Op::Select, "eii"},
    {"load_pointer", Op::LoadPointer, "pi"},
    {"load_", Op::Load, "pi"},
    {"distance", Op::Distance, "pp"},
    {"fft_in", Op::FftIn, "p"},
    {"fft_out", Op::FftOut, "p"},
    {"fft_spoilt", Op::FftSpoilt, "p"},
    {"fft_source", Op::FftSource, "p"},
    {"fft_target", Op::FftTarget, "p"},
});

template <class Enum> std::optional<Enum> lookUp(const auto &names, Word word) {
  const auto at = std::ranges::find(names, word);
  if (at == names.end()) return std::nullopt;
  return static_cast<Enum>(at - names.begin());
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordPart(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

class Parser {
public:
  Footprint parse(Word text) {
    for (bool first = true; !text.empty() && result_.error.empty(); first = false) {
      line_ = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), line_.size() + 1));
      rest_ = first ? line_ : line_.substr(0, line_.find('#'));
      if (first)
        heading();
      else if (!peek().empty())
        statement();
    }
    return std::move(result_);
  }

private:
  Word peek() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    const std::size_t length = std::ranges::find_if_not(rest_, isWordPart) - rest_.begin();
    return rest_.substr(0, std::max<std::size_t>(length, 1));
  }

  Word take() {
    const Word word = peek();
    rest_.remove_prefix(word.size());
    return word;
  }

  bool accept(Word word) { return peek() == word && !take().empty(); }

  void expect(Word word) {
    if (!accept(word)) complain("expected '" + std::string(word) + "'");
  }

  void complain(const std::string &what) {
    if (result_.error.empty()) result_.error = what + " in '" + std::string(line_) + "'";
    rest_ = {};
  }

  template <class Enum> Enum oneOf(const auto &names, Word word) {
    const auto found = lookUp<Enum>(names, word);
    if (!found) complain("unexpected '" + std::string(word) + "'");
    return found.value_or(Enum{});
  }

  Int number() {
    const Word word = take();
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) complain("expected a number");
    return static_cast<Int>(value);
  }

  Expr add(Node node) {
    const auto self = static_cast<Expr>(result_.nodes.size());
    if (node.op == Op::Iteration) node.loops = 1U << node.value;
    if (node.op == Op::Iteration || node.op == Op::Range)
      node.sources = std::uint64_t{1} << (sources_++ % 64);
    for (Expr operand : {node.a, node.b, node.c})
      if (operand != noExpr) {
        node.loops |= result_.nodes[operand].loops;
        node.sources |= result_.nodes[operand].sources;
      }
    result_.nodes.push_back(node);
    return self;
  }

  Expr argument(Op op) {
    result_.arguments.push_back(op != Op::Integer);
    return add({.op = op, .value = static_cast<Int>(result_.arguments.size()) - 1});
  }

  Expr checked(Expr expr, char sort) {
    if (sort != 'e' && result_.nodes[expr].isPointer() != (sort == 'p'))
      complain(sort == 'p' ? "expected a pointer" : "expected an integer");
    return expr;
  }

  Expr arithmetic(Op op, Expr a, Expr b) {
    return add({.op = op, .a = checked(a, 'i'), .b = checked(b, 'i')});
  }

  // call = FUNCTION "(" sum {"," sum} ")"
  Expr call(Word name) {
    const auto *function = std::ranges::find_if(functions, [&](const Function &f) {
      return f.name.ends_with('_') ? name.starts_with(f.name) : name == f.name;
    });
    if (function == functions.end()) {
      complain("unknown name '" + std::string(name) + "'");
      return add({});
    }
    Node node{.op = function->op};
    if (function->name.ends_with('_')) node.type = oneOf<Type>(typeNames, name.substr(function->name.size()));
    const std::array operands{&node.a, &node.b, &node.c};
    for (std::size_t k = 0; k < function->operands.size(); ++k) {
      expect(k == 0 ? "(" : ",");
      *operands[k] = checked(sum(), function->operands[k]);
    }
    expect(")");
    return add(node);
  }

  // factor = NUMBER | NAME | call | "?" | "-" factor | "(" sum ")"
  Expr factor() {
    if (accept("?")) return add({});
    if (accept("-")) {
      const Expr zero = add({.op = Op::Number});
      return arithmetic(Op::Subtract, zero, factor());
    }
    if (accept("(")) {
      const Expr inner = sum();
      expect(")");
      return inner;
    }
    if (!peek().empty() && isDigit(peek()[0])) return add({.op = Op::Number, .value = number()});
    const Word name = take();
    const auto known = names_.find(name);
    return known != names_.end() && peek() != "(" ? known->second : call(name);
  }

  // product = factor {"*" factor}
  Expr product() {
    Expr left = factor();
    while (accept("*")) left = arithmetic(Op::Multiply, left, factor());
    return left;
  }

  // sum = product {("+" | "-") product}
  Expr sum() {
    Expr left = product();
    while (peek() == "+" || peek() == "-") {
      const Op op = take() == "+" ? Op::Add : Op::Subtract;
      left = arithmetic(op, left, product());
    }
    return left;
  }

  Expr integer() { return checked(sum(), 'i'); }

  // place = "at" POINTER "," sum
  void place(Expr &pointer, Expr &offset) {
    expect("at");
    pointer = checked(factor(), 'p');
    expect(",");
    offset = integer();
  }

  // heading = KIND LINE FILE
  void heading() {
    result_.kind = oneOf<Footprint::Kind>(kindNames, take());
    result_.line = static_cast<int>(number());
    result_.file = rest_.substr(rest_.empty() ? 0 : 1);
  }

  // index = "index" NAME "from" sum "step" sum
  void index() {
    const Word name = take();
    expect("from");
    const Expr from = integer();
    expect("step");
    const Expr step = integer();
    if (result_.indices.size() == 3) return complain("too many indices");
    const Expr iteration = add({.op = Op::Iteration, .value = static_cast<Int>(result_.indices.size())});
    result_.indices.push_back(names_[name] =
                                  arithmetic(Op::Add, from, arithmetic(Op::Multiply, iteration, step)));
    result_.names[result_.indices.back()] = name;
  }

  // access = VERB (WIDTH | RULE TYPE) place ["when" sum] {FLAG}
  void access(Verb verb) {
    Access access;
    access.verb = verb;
    if (verb == Verb::Update || verb == Verb::Reduce) {
      access.rule = oneOf<Rule>(ruleNames, take());
      access.type = oneOf<Type>(typeNames, take());
      access.width = sizeOf(access.type);
    } else {
      access.width = number();
    }
    place(access.pointer, access.offset);
    if (accept("when")) access.when = sum();
    constexpr auto flagNames =
        std::to_array<Word>({"must", "uniform", "amid_pointers", "alters_loads", "read_modify_write"});
    const std::array flags{&access.must, &access.uniform, &access.amidPointers, &access.altersLoads,
                           &access.readModifyWrite};
    while (!peek().empty()) *flags[oneOf<std::size_t>(flagNames, take())] = true;
    if (const std::size_t mark = line_.find("# "); mark != Word::npos) access.text = line_.substr(mark + 2);
    result_.accesses.push_back(std::move(access));
  }

  // axis = "axis" sum "," sum ("block" | "whole" | "cyclic" sum) ["rows" sum]
  void axis() {
    if (result_.spreads.empty()) return complain("an axis of no array");
    Spread::Axis &axis = result_.spreads.back().axes.emplace_back();
    axis.extent = integer();
    expect(",");
    axis.stride = integer();
    axis.split = !accept("whole");
    if (axis.split && accept("cyclic"))
      axis.cycle = integer();
    else if (axis.split)
      expect("block");
    if (accept("rows")) axis.rows = integer();
  }

  void define(Word name, Expr value) {
    names_[name] = value;
    if (value != noExpr && result_.nodes[value].isPointer()) result_.names.try_emplace(value, name);
  }

  void statement() {
    const Word word = take();
    if (const auto verb = lookUp<Verb>(verbNames, word)) {
      access(*verb);
    } else if (const auto storage = lookUp<Storage>(storageNames, word)) {
      result_.variables.push_back({*storage, static_cast<int>(result_.arguments.size())});
      define(take(), argument(Op::Variable));
      result_.arguments.push_back(false);
    } else if (word == "int" || word == "pointer") {
      define(take(), argument(word == "int" ? Op::Integer : Op::Pointer));
    } else if (word == "let") {
      const Word name = take();
      expect("=");
      define(name, sum());
    } else if (word == "index") {
      index();
    } else if (word == "anything" || word == "effects") {
      (word == "anything" ? result_.anything : result_.effects) = true;
    } else if (word == "clauses") {
      result_.clauses = true;
    } else if (word == "schedule") {
      result_.schedule = oneOf<Footprint::Clause>(clauseNames, take());
      if (!peek().empty()) result_.chunk = integer();
    } else if (word == "spread") {
      Spread &spread = result_.spreads.emplace_back();
      place(spread.pointer, spread.offset);
      spread.amidPointers = accept("amid_pointers");
    } else if (word == "proxy") {
      result_.proxy = std::atol(std::string(take()).c_str());
    } else if (word == "axis") {
      axis();
    } else {
      complain("unexpected '" + std::string(word) + "'");
    }
    if (!peek().empty()) complain("unexpected '" + std::string(peek()) + "'");
  }

  Footprint result_;
  Word line_, rest_;
  std::unordered_map<Word, Expr> names_;
  unsigned sources_ = 0;
};

} // namespace

Int sizeOf(Type type) { return typeSizes[static_cast<std::size_t>(type)]; }

std::string_view nameOf(Footprint::Kind kind) { return kindNames[static_cast<std::size_t>(kind)]; }

Footprint parseFootprint(std::string_view text) { return Parser().parse(text); }

} // namespace hpdl::ir
