#include "models/CxxTable.h"

#include "basic/Types.h"
#include "models/NameList.h"

#include <llvm/ADT/StringMap.h>

using namespace clang;

namespace hpdlc {

namespace {

using enum CxxFunction::Flag;

constexpr CxxFunction functions[] = {
    {"to_{string,wstring} to_chars from_chars char_traits basic_string_view hash _Hash_bytes "
     "_Hash_impl gcd lcm"},
    {"sto{i,l,ll,ul,ull,f,d,ld} bitset", Throws},
    {"exception {runtime,logic,domain,length,range,overflow,underflow,system}_error "
     "invalid_argument out_of_range bad_{alloc,optional_access,variant_access,cast}"},
    {"{linear_congruential,mersenne_twister,subtract_with_carry}_engine "
     "{discard_block,independent_bits,shuffle_order}_engine seed_seq generate_canonical "
     "{uniform_int,uniform_real,bernoulli,binomial,negative_binomial,geometric,poisson}_distribution"
     " {exponential,gamma,weibull,extreme_value,normal,lognormal,chi_squared,cauchy}_distribution "
     "{fisher_f,student_t,discrete,piecewise_constant,piecewise_linear}_distribution"},
    {"{assoc_laguerre,assoc_legendre,beta,expint,hermite,laguerre,legendre,riemann_zeta}{,f,l} "
     "{comp_ellint,ellint}_{1,2,3}{,f,l} cyl_{bessel_i,bessel_j,bessel_k,neumann}{,f,l} "
     "sph_{bessel,legendre,neumann}{,f,l}",
     Throws},
    {"make_shared shared_ptr __shared_ptr __shared_count"},
    {"chrono::{steady,system}_clock this_thread::sleep_for filesystem::path"},
    {"filesystem::{exists,is_directory,is_regular_file,file_size,create_directory,create_directories}"
     " filesystem::{remove,remove_all,rename,copy,copy_file,resize_file,absolute,canonical}",
     External | Throws},
    {"terminate", External},
    // Inside a construct, the message library acts as on one rank.
    {"hpdl::{rank,size,time,split,owned,send,receive,broadcast,scatter,gather,allgather,alltoall} "
     "hpdl::{reduce,allreduce,barrier}",
     External},
};

/// "chrono::steady_clock" for std::chrono::_V2::steady_clock. Empty outside the namespaces std and hpdl.
std::string nameInStd(const NamedDecl &declaration) {
  std::string name = declaration.getNameAsString();
  for (const DeclContext *scope = declaration.getDeclContext(); !scope->isStdNamespace();
       scope = scope->getParent()) {
    if (scope->isTranslationUnit()) return name.starts_with("hpdl::") ? name : "";
    if (const auto *named = dyn_cast<NamedDecl>(scope); named && !scope->isInlineNamespace())
      name.insert(0, named->getNameAsString() + "::");
  }
  return name;
}

} // namespace

const CxxFunction *findCxxFunction(const NamedDecl &declaration) {
  static const llvm::StringMap<const CxxFunction *> byName = [] {
    llvm::StringMap<const CxxFunction *> index;
    for (const CxxFunction &function : functions)
      for (const std::string &name : expandNames(function.names)) index[name] = &function;
    return index;
  }();
  if (!isSystem(&declaration)) return nullptr;
  const std::string full = nameInStd(declaration);
  for (StringRef name = full; !name.empty(); name = name.contains("::") ? name.rsplit("::").first : "")
    if (const CxxFunction *found = byName.lookup(name)) return found;
  return nullptr;
}

} // namespace hpdlc
