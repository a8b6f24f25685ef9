#include "ir/Footprint.h"
#include "ir/Vocabulary.h"

#include <charconv>
#include <unordered_map>

namespace hpdl::ir {
namespace {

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
    if (result_.error.empty()) result_.error = verify(result_);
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

  Expr add(Node node) { return result_.add(node); }
  Expr arithmetic(Op op, Expr a, Expr b) { return add({.op = op, .a = a, .b = b}); }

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
      *operands[k] = sum();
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

  // place = "at" POINTER "," sum
  void place(Expr &pointer, Expr &offset) {
    expect("at");
    pointer = factor();
    expect(",");
    offset = sum();
  }

  // heading = KIND LINE FILE
  void heading() {
    result_.kind = oneOf<Footprint::Kind>(kindNames, take());
    result_.line = static_cast<int>(number());
    result_.file = rest_.substr(rest_.empty() ? 0 : 1);
  }

  // index = "index" NAME "from" sum "step" sum ["at_most" NUMBER]
  void index() {
    const Word name = take();
    expect("from");
    const Expr from = sum();
    expect("step");
    const Expr step = sum();
    if (result_.indices.size() == mostIndices) return complain("too many indices");
    if (accept("at_most")) result_.limits[static_cast<int>(result_.indices.size())] = number();
    names_[name] = result_.declareIndex(std::string(name), from, step);
  }

  // access = VERB (WIDTH | RULE TYPE) place ["step" sum] ["when" sum] {FLAG}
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
    if (accept("step")) access.step = sum();
    if (accept("times")) access.times = sum();
    if (accept("when")) access.when = sum();
    while (!peek().empty()) access.*flagMembers[oneOf<std::size_t>(flagNames, take())] = true;
    access.text = comment();
    result_.accesses.push_back(std::move(access));
  }

  // axis = "axis" sum "," sum ("block" | "whole" | "cyclic" sum) ["rows" sum]
  void axis() {
    if (result_.spreads.empty()) return complain("an axis of no array");
    Spread::Axis &axis = result_.spreads.back().axes.emplace_back();
    axis.extent = sum();
    expect(",");
    axis.stride = sum();
    axis.split = !accept("whole");
    if (axis.split && accept("cyclic"))
      axis.cycle = sum();
    else if (axis.split)
      expect("block");
    if (accept("rows")) axis.rows = sum();
  }

  Word comment() const {
    const std::size_t mark = line_.find("# ");
    return mark == Word::npos ? Word() : line_.substr(mark + 2);
  }

  void statement() {
    const Word word = take();
    if (const auto verb = lookUp<Verb>(verbNames, word)) {
      access(*verb);
    } else if (word == "index") {
      index();
    } else if (word == "let") {
      const Word name = take();
      expect("=");
      const Expr value = sum();
      names_[name] = result_.declareLet(std::string(name), value);
    } else if (const auto kind = lookUp<Declaration::Kind>(declarationNames, word)) {
      const Word name = take();
      names_[name] = result_.declareArgument(*kind, std::string(name));
    } else if (const auto trait = lookUp<std::size_t>(traitNames, word)) {
      result_.*traitMembers[*trait] = true;
    } else if (word == "stream") {
      OutputStream &stream = result_.streams.emplace_back();
      place(stream.pointer, stream.offset);

    } else if (word == "schedule") {
      result_.schedule = oneOf<Footprint::Clause>(clauseNames, take());
      if (!peek().empty()) result_.chunk = sum();
    } else if (word == "team") {
      result_.team = sum();
    } else if (word == "spread") {
      Spread &spread = result_.spreads.emplace_back();
      place(spread.pointer, spread.offset);
      spread.amidPointers = accept("amid_pointers");
      spread.text = comment();
    } else if (word == "proxy") {
      result_.proxy = number();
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
};

} // namespace

Footprint parseFootprint(std::string_view text) { return Parser().parse(text); }

} // namespace hpdl::ir
