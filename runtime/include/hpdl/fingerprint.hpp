// A hash of template arguments, by which generated code finds out which instantiation it is in.
// compiler/rewrite/Fingerprint.cpp computes the same values from Clang's types.
#pragma once
#pragma GCC system_header

#define HPDL_VALUE(constant) hpdl::hashing::Value<static_cast<unsigned long>(constant)>

namespace hpdl {
namespace hashing {

using Hash = unsigned long;
enum Code { Const = 1, Volatile, Pointer = 4, LValue, RValue, Array, Function, Constant, List, Name };

inline Hash mix(Hash hash, Hash value) {
  hash = (hash * 31 + value) * 0x9e3779b97f4a7c15UL;
  return hash ^ (hash >> 29);
}

inline Hash ofText(const char *text) {
  Hash hash = Name;
  while (*text) hash = mix(hash, static_cast<unsigned char>(*text++));
  return hash;
}

/// Of the identifiers in a signature that ends `[... T = a::B<...>::C]`. GCC and Clang write functions and
/// unnamed scopes differently, so the hash starts again after each.
inline Hash ofName(const char *signature) {
  Hash hash = Name;
  int depth = 0;
  bool inUnnamed = false;
  while (*signature && *signature++ != '=') {
  }
  for (; *signature && (depth > 0 || *signature != ']'); signature++) {
    const char c = *signature;
    if (depth == 0 && (c == '(' || c == '{')) {
      hash = Name;
      inUnnamed = true;
    }
    if (c == '(' || c == '{' || c == '<')
      depth++;
    else if (c == ')' || c == '}' || c == '>')
      depth--;
    else if (depth == 0 && c == ':')
      inUnnamed = false;
    else if (depth == 0 && c != ' ' && !inUnnamed)
      hash = mix(hash, static_cast<unsigned char>(c));
  }
  return hash;
}

template <class T> const char *signature() { return __PRETTY_FUNCTION__; }

template <Hash value> struct Value {};

/// Set before `main` for a closure type that has a Tag.
template <class T> struct Tagged {
  static Hash (*hash)();
};
template <class T> Hash (*Tagged<T>::hash)() = nullptr;

template <class T> struct Bare {
  static Hash hash() { return Tagged<T>::hash ? Tagged<T>::hash() : ofName(signature<T>()); }
};

template <class T> struct Type : Bare<T> {};

template <class... Types> Hash ofList() {
  const Hash parts[] = {Type<Types>::hash()..., 0};
  Hash hash = List;
  for (Hash i = 0; i != sizeof...(Types); i++) hash = mix(hash, parts[i]);
  return hash;
}

#define HPDL_HASH(...)                                                                                       \
  {static Hash hash(){return __VA_ARGS__;                                                                    \
  }                                                                                                          \
  }
template <class T> struct Type<const T> HPDL_HASH(mix(Const, Type<T>::hash()));
template <class T> struct Type<volatile T> HPDL_HASH(mix(Volatile, Type<T>::hash()));
template <class T> struct Type<const volatile T> HPDL_HASH(mix(Const + Volatile, Type<T>::hash()));
template <class T> struct Bare<T *> HPDL_HASH(mix(Pointer, Type<T>::hash()));
template <class T> struct Bare<T *__restrict> : Bare<T *> {};
template <class T> struct Bare<T &> HPDL_HASH(mix(LValue, Type<T>::hash()));
template <class T> struct Bare<T &&> HPDL_HASH(mix(RValue, Type<T>::hash()));
template <class T> struct Bare<T[]> HPDL_HASH(mix(Array, Type<T>::hash()));
template <class T, Hash size> struct Bare<T[size]> HPDL_HASH(mix(mix(Array, size), Type<T>::hash()));
template <class R, class... Ts> struct Bare<R(Ts...)> HPDL_HASH(mix(Function, ofList<R, Ts...>()));
#ifdef __cpp_noexcept_function_type
template <class R, class... Ts> struct Bare<R(Ts...) noexcept> : Bare<R(Ts...)> {};
#endif
template <Hash value> struct Type<Value<value>> HPDL_HASH(mix(Constant, value));

template <class T, class... Arguments>
struct Instance HPDL_HASH(mix(ofName(signature<T>()), ofList<Arguments...>()));
template <template <class...> class C, class... Ts> struct Bare<C<Ts...>> : Instance<C<Ts...>, Ts...> {};

#define HPDL_WITH_CONSTANTS(Integer)                                                                         \
  template <template <Integer...> class C, Integer n, Integer... ns>                                         \
  struct Bare<C<n, ns...>> : Instance<C<n, ns...>, HPDL_VALUE(n), HPDL_VALUE(ns)...> {};                     \
  template <template <class, Integer...> class C, class T, Integer n, Integer... ns>                         \
  struct Bare<C<T, n, ns...>> : Instance<C<T, n, ns...>, T, HPDL_VALUE(n), HPDL_VALUE(ns)...> {}
HPDL_WITH_CONSTANTS(int);
HPDL_WITH_CONSTANTS(unsigned);
HPDL_WITH_CONSTANTS(unsigned long);

// The two compilers have different names for these. The spelling is Clang's.
#define HPDL_BUILT_IN(T) template <> struct Bare<T> HPDL_HASH(ofText(#T))
HPDL_BUILT_IN(signed char);
HPDL_BUILT_IN(unsigned char);
HPDL_BUILT_IN(short);
HPDL_BUILT_IN(unsigned short);
HPDL_BUILT_IN(unsigned int);
HPDL_BUILT_IN(long);
HPDL_BUILT_IN(unsigned long);
HPDL_BUILT_IN(long long);
HPDL_BUILT_IN(unsigned long long);
HPDL_BUILT_IN(unsigned __int128);
HPDL_BUILT_IN(long double);
HPDL_BUILT_IN(_Complex float);
HPDL_BUILT_IN(_Complex double);
HPDL_BUILT_IN(_Complex long double);

struct Setter {
  Setter(Hash (*&slot)(), Hash (*hash)()) { slot = hash; }
};

template <class Closure, Hash number, class... Outer> struct Registration {
  static Hash hash() { return mix(number, ofList<Outer...>()); }
  static Setter instance;
};
// The priority puts it before the constructors of the user's global objects.
template <class Closure, Hash number, class... Outer>
__attribute__((init_priority(101)))
Setter Registration<Closure, number, Outer...>::instance(Tagged<Closure>::hash, hash);

#undef HPDL_HASH
#undef HPDL_WITH_CONSTANTS
#undef HPDL_BUILT_IN

} // namespace hashing

template <class... Arguments> unsigned long fingerprint() {
  static const unsigned long hash = hashing::ofList<Arguments...>();
  return hash;
}

/// `true ? lambda : Tag<n, Outer...>()` is the lambda, not even moved, and gives its type a hash. `Outer` has
/// the template arguments in whose scope the lambda is written.
template <unsigned long number, class... Outer> struct Tag {
  template <class Closure> operator Closure() const {
    static_cast<void>(&hashing::Registration<Closure, number, Outer...>::instance);
    __builtin_unreachable();
  }
};

} // namespace hpdl
