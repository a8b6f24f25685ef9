// Whether a write in a shared loop is of the iteration's own element, and whether iterations may meet there.
#pragma once

#include "dependence/Distances.h"

namespace hpdlc {

/// The accesses that may meet one write, in the order of the code.
struct Neighbours {
  std::vector<const Access *> all, reads, writes, updates;
};

/// Whether iterations are meant to write different places through it.
bool isOwnElement(const Access &write, const Neighbours &near, const std::vector<Iterations> &loops);
/// Whether it reads its target first, and no write of the same form has set that.
bool buildsOnOldValue(const Access &write, const Neighbours &near);
/// As `t[key[i]] = f(t[key[i]])` and `t[i / 8] = f(t[i / 8])` may be, in a form that is not recognised.
bool mayBeReduction(const Access &write, const Neighbours &near, llvm::ArrayRef<const Access *> pickedReads,
                    const std::vector<Iterations> &loops);
/// As `y[i + k] = f(y[i + k])` may, or `left[i] += e` and `right[i] += e` if both lead into one array.
bool mayMeetInPlace(const Access &write, const Neighbours &near, llvm::ArrayRef<Access> accesses,
                    const std::vector<Iterations> &loops);
/// As `out[(int)scale] = e` may: nothing shows that the place differs from one iteration to the next.
bool mayStayInOnePlace(const Access &write, const std::vector<Iterations> &loops);

} // namespace hpdlc
