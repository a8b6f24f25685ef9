// The policy for a `tasks` block: it becomes a dynamic loop that has one iteration for each task.
#include "basic/Types.h"
#include "dependence/Distances.h"
#include "dependence/Hints.h"
#include "dependence/Leftovers.h"
#include "dependence/Overlap.h"
#include "dependence/Roles.h"
#include "dependence/Temporaries.h"
#include "program/Unset.h"
#include "sites/Clauses.h"
#include "sites/ErrnoCrossings.h"
#include "sites/ErrnoReads.h"
#include "sites/OpenMpLoop.h"
#include "sites/Policies.h"
#include "sites/ProxiedCalls.h"

using namespace clang;

namespace hpdlc {
namespace {

struct Task {
  const Directive *directive;
  std::vector<Access> accesses;
  std::vector<Resized> containers;
  /// Each call that draws on the C library's hidden state.
  std::vector<Obstacle> draws;
};

class TaskBlock {
public:
  TaskBlock(Scope &scope, const Directive &directive)
      : scope_(scope), directive_(directive), interpreter_(scope.interpreter(Options::iteration())) {}

  DirectiveSite analyse() {
    DirectiveSite site;
    site.directive = &directive_;
    for (const Stmt *marker : cast<CompoundStmt>(directive_.body)->body())
      if (const Directive *task = scope_.program.pragmas.directiveAt(marker)) run(*task);
    if (tasks_.empty()) return site;

    scope_.list(directive_, interpreter_.effects());
    for (const Task &task : tasks_) {
      for (const Resized &container : task.containers) checkContainer(task, container);
      for (const Access &access : task.accesses)
        if (access.kind != Access::Read) assign(task, access);
    }
    std::vector<Access> all;
    for (const Task &task : tasks_) llvm::append_range(all, task.accesses);
    FootprintBuilder builder(interpreter_, all, scope_.pinned);
    if (!refusal_ && mayLoseErrno(interpreter_, directive_.body, scope_.function))
      refuse({{Reason::OrderedResult, "errno"}, directive_.body});
    if (!refusal_) describe(builder);
    if (refusal_) {
      if (directive_.openMp) blamed_ = &directive_;
      scope_.note(*blamed_, interpreter_.effects());
      scope_.refuse(*blamed_, *refusal_);
      return site;
    }
    scope_.remark(directive_.location,
                  "its " + std::to_string(tasks_.size()) + " tasks are handed out on demand");
    site.translated = true;
    site.footprint = scope_.finish(builder, interpreter_, false);
    return site;
  }

private:
  void refuse(Refusal refusal, const Directive *blamed = nullptr) {
    // Each task has clauses of its own.
    if (refusal_ && blamed && blamed != blamed_ && !refusal.hint.empty()) return;
    if (keepWorst(refusal_, std::move(refusal))) blamed_ = blamed ? blamed : &directive_;
  }

  void run(const Directive &directive) {
    const Effects &effects = interpreter_.effects();
    const std::size_t accesses = effects.accesses.size(), obstacles = effects.obstacles.size();
    interpreter_.runBlock(directive);
    Task &task = tasks_.emplace_back(Task{&directive, ArrayRef(effects.accesses).drop_front(accesses).vec()});
    narrowLibraryCalls(interpreter_, directive, ArrayRef(effects.obstacles).drop_front(obstacles),
                       task.accesses);
    task.containers = takeContainers(task.accesses);
    for (const auto &[stream, source, anyBuffer] : effects.printings)
      if (interpreter_.state().isDirty(widthOf(stream.base()), nullptr))
        refuse({Reason::LeavesWidth, source});
    for (const Obstacle &obstacle : llvm::drop_begin(effects.obstacles, obstacles)) consider(task, obstacle);
  }

  void consider(Task &task, const Obstacle &obstacle) {
    const Directive &directive = *task.directive;
    switch (obstacle.kind) {
    case Obstacle::Jump: return refuse({{Reason::LeavesTask, obstacle.cause.words[0]}, obstacle.source});
    case Obstacle::Unseen:
      anything_ |= !directive.reads;
      if (!directive.writes) refuse(refusalForUnseen(interpreter_, obstacle), &directive);
      return;
    case Obstacle::Resizes:
      if (llvm::none_of(task.containers,
                        [&](const Resized &one) { return one.access.address() == obstacle.address; }))
        refuse({{Reason::ContentsCannotTravel, obstacle.cause.words[0]}, obstacle.source});
      return;
    case Obstacle::HiddenState:
      for (const Task &other : llvm::drop_end(tasks_))
        for (const Obstacle &draw : other.draws)
          if (draw.cause == obstacle.cause)
            refuse({{Reason::TasksNotIndependent, obstacle.cause.text()}, obstacle.source, draw.source});
      if (obstacle.cause.reason == Reason::HiddenState) task.draws.push_back(obstacle);
      [[fallthrough]];
    case Obstacle::Opaque:
    case Obstacle::Unshareable: return refuse({obstacle.cause, obstacle.source});
    }
  }

  void refuse(Reason reason, const Access &access) {
    refuse({{reason, scope_.textOf(access.source)}, access.source});
  }

  void dependence(bool certain, const Task &writer, const Access &write, const Task &user,
                  const Access &use) {
    refuse({{certain ? Reason::TaskDependence : Reason::LikelyTaskDependence, scope_.textOf(use.source),
             &writer < &user ? "an earlier" : "a later"},
            use.source,
            write.source});
  }

  void checkContainer(const Task &task, const Resized &container) {
    const Access &write = container.access;
    if (isUnbounded(write.offset)) refuse(Reason::UnknownContainer, write);
    for (const Task &other : tasks_) {
      if (&other == &task) continue;
      bool resizes = false;
      for (const Resized &same : other.containers)
        if (const Meeting how = meeting(write, same.access); how != Meeting::Unlikely) {
          resizes = true;
          if (&other > &task)
            dependence(how == Meeting::Certain && !same.setFirst &&
                           same.access.resize->kind != Resize::SetsSize,
                       task, write, other, same.access);
        }
      for (const Access &access : other.accesses)
        for (const Access &use : {access, pointerReadOf(access).value_or(access)})
          if (const Meeting how = meeting(write, use); how != Meeting::Unlikely && !resizes)
            dependence(how == Meeting::Certain, task, write, other, use);
    }
  }

  using Uses = std::vector<std::pair<const Task *, const Access *>>;

  template <class Wanted> Uses usesWhere(Wanted wanted) const {
    Uses uses;
    for (const Task &task : tasks_)
      for (const Access &access : task.accesses)
        if (wanted(access)) uses.emplace_back(&task, &access);
    return uses;
  }

  static bool spansTasks(const Uses &uses) {
    return !uses.empty() && uses.front().first != uses.back().first;
  }

  /// Several tasks accumulate there, or raise one flag, and do nothing else with it.
  bool combines(const Task &task, const Access &access, const Uses &meets) {
    const bool flag = access.stored && access.stored->constant() && access.isCell();
    const auto isAlike = [&](const Access &other) {
      return other.type == access.type && (flag ? other.stored == access.stored
                                                : other.kind == Access::Update && other.rule == access.rule);
    };
    const Uses alike =
        usesWhere([&](const Access &other) { return access.mayOverlap(other) && isAlike(other); });
    if ((!flag && !access.rule) || !spansTasks(alike) ||
        !llvm::all_of(meets, [&](const auto &use) { return isAlike(*use.second); }))
      return false;
    const bool alone =
        usesWhere([&](const Access &other) { return access.mayOverlap(other) && !other.isCell(); }).empty();
    if (flag && !alone) return false;
    Role role{alone ? Role::Reduce : Role::Update, access};
    if (flag) role.access.rule = ir::Rule::Flag;
    if (alone) role.access.path.clear();
    if (!alone || alike.front().second == &access) roles_.emplace_back(alone ? nullptr : &task, role);
    combined_.insert(access.address());
    return true;
  }

  /// The first of these uses that may see what its task has not written.
  static const Uses::value_type *firstExposed(const Uses &uses, const Task *except) {
    const Task *wrote = nullptr, *wroteElements = nullptr;
    for (const auto &use : uses) {
      const auto &[task, access] = use;
      const bool set =
          access->isCell() ? access->written >= Written::Usually || wroteElements == task : wrote == task;
      if (access->kind != Access::Write && !set && task != except) return &use;
      if (access->kind == Access::Write) wrote = task;
      if (access->kind == Access::Write && !access->isCell()) wroteElements = task;
    }
    return nullptr;
  }

  /// Whether each task is proved to read nothing at this base but what it has set.
  bool setOwnValues(Sym base) {
    const auto [known, isNew] = setOwnValues_.try_emplace(base);
    if (isNew)
      known->second = llvm::all_of(tasks_, [&](const Task &task) {
        return setsAllThatItReads(task.accesses, base, interpreter_.names().variableAt(base));
      });
    return known->second;
  }

  void assign(const Task &task, const Access &access) {
    const Uses meets = usesWhere([&](const Access &other) {
      return &other == &access || meeting(access, other) != Meeting::Unlikely;
    });
    if (combines(task, access, meets)) return;
    // Sections that take turns at something may meet there in ways that no subscript shows.
    if (access.exclusive &&
        spansTasks(usesWhere([&](const Access &other) { return access.mayOverlap(other); })))
      return refuse(Reason::Exclusive, access);
    if (const auto *use = firstExposed(meets, &task)) {
      const auto &[user, read] = *use;
      const bool mayBeSet =
          read->written != Written::No || mayBeSetThroughAlias(*read, user->accesses, interpreter_);
      return dependence(meeting(access, *read) == Meeting::Certain && !read->folds && !mayBeSet, task, access,
                        *user, *read);
    }

    const bool scalar = localScalar(interpreter_, access.base), isOwn = setOwnValues(access.base);
    // One thread may run all the sections, and hand its copy from one to the next.
    if (!isOwn && isUnvouched(access) && spansTasks(meets)) return refuse(Reason::PerThread, access);
    // As in `if (restart) t = 0; t += e`, where a task may build on what another has left.
    const auto isUnsure = [](const auto &use) {
      return use.second->kind != Access::Write && use.second->written == Written::Usually;
    };
    if (!isOwn && spansTasks(meets) && llvm::any_of(meets, isUnsure))
      return refuse(Reason::SeveralTasksWrite, access);
    const bool dead = !firstExposed(meets, nullptr) &&
                      (isOwn || (!scalar && runsOnce(directive_, scope_.function, scope_.program.linkage))) &&
                      isDeadAfter(interpreter_, directive_, access);
    if (dead && (scalar || access.cannotTravel)) return omitted_.push_back(access.base);
    if (access.cannotTravel) return refuse(Reason::CannotTravel, access);
    // Writes that nothing reads, to places that data picks, are different elements by the user's word.
    const bool scattered =
        !directive_.openMp && access.address().has(Sym::Uncertain) && !access.type.isNone() &&
        llvm::all_of(meets, [](const auto &use) { return use.second->kind == Access::Write; });
    if (!spansTasks(meets) || scattered) {
      Role role{Role::Write, access};
      role.access.partial |= access.kind == Access::Update;
      role.inPlace = access.base.kind() != Sym::Variable && firstExposed(meets, nullptr) != nullptr;
      // Only the runtime can compare `w[first]` with `w[second]`, or with `p[0]`.
      const auto mayMeet = [&](const Access &other) {
        const bool areNamed = access.base.kind() == Sym::Variable && other.base.kind() == Sym::Variable;
        return other.kind != Access::Read && !other.address().has(Sym::Uncertain) &&
               !localScalar(interpreter_, other.base) &&
               (other.base == access.base ? !other.offset.gapTo(access.offset) : !areNamed);
      };
      role.inPlace |=
          !scalar && !access.address().has(Sym::Uncertain) &&
          spansTasks(usesWhere([&](const Access &other) { return &other == &access || mayMeet(other); }));
      roles_.emplace_back(&task, role);
      return;
    }
    if (dead) return void(roles_.emplace_back(&task, Role{Role::Private, access}));

    // The runtime takes the last value of a temporary from the rank that ran the last task.
    const auto last = llvm::find_if(meets, [&](const auto &use) {
      const Access &other = *use.second;
      return use.first == &tasks_.back() && other.kind == Access::Write &&
             other.path.size() <= (other.isCell() ? 0 : 1) && isUnconditional(other) && !other.partial &&
             coincide(access, other);
    });
    if (last == meets.end()) return refuse(Reason::SeveralTasksWrite, access);
    roles_.emplace_back(nullptr, Role{Role::Scratch, *last->second, true});
  }

  static Access guarded(Access access, Sym condition) {
    access.path.insert(access.path.begin(), condition);
    return access;
  }

  Access within(const Task *task, const Access &access) const {
    return task ? guarded(access, Sym::apply(Fn::Eq, {index_, task - tasks_.data()})) : access;
  }

  bool isUnvouched(const Access &write) const {
    return directive_.openMp && (write.exclusive || mayBePerThread(interpreter_, *directive_.openMp, write));
  }

  void describe(FootprintBuilder &builder) {
    for (const auto &[task, role] : roles_)
      if (localScalar(interpreter_, role.access.base)) builder.passByCopy(role.access.base, false);
    builder.addIndex(index_, 0, 1);
    builder.footprint().schedule = ir::Footprint::Clause::Dynamic;
    builder.footprint().chunk = builder.expression(1);
    for (const auto &[task, role] : roles_) {
      const Access &access = role.access;
      if (access.extreme && combined_.contains(*access.extreme))
        refuse({{Reason::OrderedWrite, scope_.textOf(access.source), "tasks"}, access.source});
      if (!builder.canName(access.base) && role.kind == Role::Private) {
        omitted_.push_back(access.base);
        continue;
      }
      if (!builder.canName(access.base))
        return refuse({{Reason::CannotName, scope_.textOf(access.source), "here"}, access.source});
      // The builder gives a variable's cell no condition, and takes none that varies as certain.
      const bool must = task && builder.isMust(guarded(access, 1)) &&
                        !(access.isCell() && builder.isAlwaysCurrent(access.base));
      builder.add(role.verb(), within(task, access),
                  {.must = must,
                   .uniform = !must && role.uniform,
                   .inPlace = role.inPlace,
                   .unvouched = isUnvouched(access),
                   .mayMeet = directive_.openMp && task});
    }
    if (directive_.openMp) builder.addTeam(*directive_.openMp);
    for (const Task &task : tasks_) {
      for (const Resized &container : task.containers) {
        if (!builder.canName(container.access.base))
          return refuse(Reason::CannotNameContainer, container.access);
        builder.addContainer(container, false);
      }
      for (const Access &access : task.accesses)
        if (access.kind == Access::Read) anything_ |= !builder.addRead(within(&task, access));
      offerClauses(scope_, interpreter_, *task.directive, builder, omitted_);
    }
    if (anything_ || interpreter_.effects().readsAnything) builder.footprint().anything = true;
    if (const auto refusal = builder.addBehaviour(interpreter_.effects())) refuse(*refusal);
    builder.footprint().usesErrno = needsOldErrno(interpreter_, directive_.body);
    builder.footprint().proxy = planProxiedCalls(interpreter_, directive_);
  }

  Scope &scope_;
  const Directive &directive_;
  Interpreter interpreter_;
  const Sym index_ = Sym::atom(Sym::Index, "task", nullptr, 0, false);
  std::vector<Task> tasks_;
  /// With the task that it belongs to, or null if it stands for all of them.
  std::vector<std::pair<const Task *, Role>> roles_;
  std::set<Sym> combined_;
  std::map<Sym, bool> setOwnValues_;
  /// What the tasks write that the footprint leaves out.
  std::vector<Sym> omitted_;
  std::optional<Refusal> refusal_;
  const Directive *blamed_ = nullptr;
  bool anything_ = false;
};

} // namespace

DirectiveSite analyseTasks(Scope &scope, const Directive &directive) {
  if (directive.kind == Directive::Tasks) return TaskBlock(scope, directive).analyse();
  // A task on its own is reached only if its block runs serially.
  return {&directive};
}

} // namespace hpdlc
