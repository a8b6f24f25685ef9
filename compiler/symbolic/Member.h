// A member of a struct or class, whichever translation unit declares it.
#pragma once

#include <clang/AST/Decl.h>

namespace hpdlc {

/// Each unit has its own declaration of a member, so members compare by name and position. Two of different
/// structs may then seem to be one, which can only suggest an overlap where there is none.
class Member {
public:
  Member(const clang::FieldDecl *field = nullptr) : field_(field) {}

  operator const clang::FieldDecl *() const { return field_; }
  const clang::FieldDecl *operator->() const { return field_; }

  friend bool operator==(Member a, Member b) { return a.field_ == b.field_ || a.key() == b.key(); }
  friend std::strong_ordering operator<=>(Member a, Member b) { return a.key() <=> b.key(); }

private:
  std::pair<unsigned, std::string_view> key() const {
    if (!field_) return {};
    return {field_->getFieldIndex() + 1, field_->getName()};
  }

  const clang::FieldDecl *field_;
};

} // namespace hpdlc
