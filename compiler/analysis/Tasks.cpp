// From a `tasks` block to the footprint of a dynamic loop that has one iteration for each task.
#include "analysis/Containers.h"
#include "analysis/Meeting.h"
#include "analysis/Types.h"

using namespace clang;

namespace hpdl {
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
      : scope_(scope), directive_(directive),
        interpreter_(scope.program, scope.function, Interpreter::Iteration) {}

  DirectiveSite analyse() {
    DirectiveSite site;
    site.directive = &directive_;
    for (const Stmt *marker : cast<CompoundStmt>(directive_.body)->body())
      if (const Directive *task = scope_.program.pragmas.directiveAt(marker)) run(*task);
    if (tasks_.empty()) return site;

    const Effects &effects = interpreter_.effects();
    if (const Stmt *thrower = effects.throws ? effects.throws : effects.mayThrow;
        thrower && scope_.program.hasHandlers())
      refuse({false, thrower, "an exception may leave a task towards a handler"});
    for (const Task &task : tasks_) {
      for (const Resized &container : task.containers) checkContainer(task, container);
      for (const Access &access : task.accesses)
        if (access.kind != Access::Read) assign(task, access);
    }
    FootprintWriter writer(interpreter_, scope_.pinned);
    if (!refusal_) describe(writer);
    if (refusal_) {
      scope_.refuse(*blamed_, *refusal_);
      return site;
    }
    scope_.remark(directive_.location,
                  "its " + std::to_string(tasks_.size()) + " tasks are handed out on demand");
    site.translated = true;
    site.footprint = scope_.finish(writer, interpreter_, false);
    return site;
  }

private:
  void refuse(Refusal refusal, const Directive *blamed = nullptr) {
    if (refusal_ && (refusal_->error || !refusal.error)) return;
    refusal_ = std::move(refusal);
    blamed_ = blamed ? blamed : &directive_;
  }

  void run(const Directive &directive) {
    Effects &effects = interpreter_.effects();
    const std::vector<Access> earlier = std::exchange(effects.accesses, {});
    const std::size_t obstacles = effects.obstacles.size();
    interpreter_.forgetEarlierCode();
    declareClauses(interpreter_, directive);
    interpreter_.runIteration(directive.body, false);
    Task &task = tasks_.emplace_back(Task{&directive});
    task.containers = takeContainers(effects.accesses);
    task.accesses = effects.accesses;
    llvm::append_range(effects.accesses, earlier);
    for (const Obstacle &obstacle : llvm::drop_begin(effects.obstacles, obstacles)) consider(task, obstacle);
  }

  void consider(Task &task, const Obstacle &obstacle) {
    const Directive &directive = *task.directive;
    switch (obstacle.kind) {
    case Obstacle::Jump:
      return refuse({true, obstacle.source,
                     "'" + obstacle.reason + "' leaves the task; set a flag, and test it after the tasks"});
    case Obstacle::Unseen:
      anything_ |= !directive.reads;
      if (!directive.writes)
        refuse({false, obstacle.source, obstacle.reason + ", so it may write anything", nullptr, "",
                suggestWrites(obstacle.source, scope_.program.context)},
               &directive);
      return;
    case Obstacle::Resize:
      if (llvm::none_of(task.containers,
                        [&](const Resized &one) { return one.access.address() == obstacle.address; }))
        refuse({false, obstacle.source,
                "'" + obstacle.reason + "' changes a container whose contents cannot travel"});
      return;
    case Obstacle::HiddenState:
      for (const Task &other : llvm::drop_end(tasks_))
        for (const Obstacle &draw : other.draws)
          if (draw.reason == obstacle.reason)
            refuse({true, obstacle.source, "the tasks are not independent: " + obstacle.reason, draw.source,
                    "an earlier task calls it here"});
      if (obstacle.reason.starts_with("each call")) task.draws.push_back(obstacle);
      [[fallthrough]];
    default: return refuse({false, obstacle.source, obstacle.reason});
    }
  }

  void dependence(bool certain, const Task &writer, const Access &write, const Task &user,
                  const Access &use) {
    const std::string other = &writer < &user ? "an earlier task " : "a later task ";
    refuse({certain, use.source,
            (certain ? "this task uses " : "a task may use ") + scope_.quote(use.source) + ", which " +
                other + (certain ? "writes" : "may write"),
            write.source, "it is written here"});
  }

  void checkContainer(const Task &task, const Resized &container) {
    const Access &write = container.access;
    if (isUnbounded(write.offset))
      refuse(
          {false, write.source, "it cannot tell which container " + scope_.quote(write.source) + " changes"});
    for (const Task &other : tasks_) {
      if (&other == &task) continue;
      bool resizes = false;
      for (const Resized &same : other.containers)
        if (const Meeting how = meeting(write, same.access); how != Meeting::Unlikely) {
          resizes = true;
          if (&other > &task)
            dependence(how == Meeting::Certain && !same.setFirst && same.access.rule != "resize", task, write,
                       other, same.access);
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
    if ((!flag && access.rule.empty()) || !spansTasks(alike) ||
        !llvm::all_of(meets, [&](const auto &use) { return isAlike(*use.second); }))
      return false;
    const bool alone =
        usesWhere([&](const Access &other) { return access.mayOverlap(other) && !other.isCell(); }).empty();
    if (flag && !alone) return false;
    Role role{alone ? Role::Reduce : Role::Update, access};
    if (flag) role.access.rule = "flag";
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

  void assign(const Task &task, const Access &access) {
    const Uses meets = usesWhere([&](const Access &other) {
      return &other == &access || meeting(access, other) != Meeting::Unlikely;
    });
    if (combines(task, access, meets)) return;
    if (const auto *use = firstExposed(meets, &task))
      return dependence(meeting(access, *use->second) == Meeting::Certain && !use->second->folds, task,
                        access, *use->first, *use->second);

    const bool scalar = localScalar(interpreter_, access.base);
    const bool dead = !firstExposed(meets, nullptr) && isDeadAfter(scope_, interpreter_, directive_, access);
    if (dead && (scalar || access.cannotTravel)) return omitted_.push_back(access.base);
    if (access.cannotTravel)
      return refuse({false, access.source,
                     scope_.quote(access.source) +
                         " holds pointers or shares its bytes, so it cannot travel between ranks"});
    // Writes that nothing reads, to places that data picks, are different elements by the user's word.
    const bool scattered =
        access.address().has(Sym::Uncertain) && !access.type.empty() &&
        llvm::all_of(meets, [](const auto &use) { return use.second->kind == Access::Write; });
    if (!spansTasks(meets) || scattered) {
      Role role{Role::Write, access};
      role.access.partial |= access.kind == Access::Update;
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
    if (last == meets.end())
      return refuse({false, access.source,
                     "several tasks write " + scope_.quote(access.source) +
                         ", and it is used after them; give each task its own"});
    roles_.emplace_back(nullptr, Role{Role::Scratch, *last->second, true});
  }

  static Access guarded(Access access, Sym condition) {
    access.path.insert(access.path.begin(), condition);
    return access;
  }

  Access within(const Task *task, const Access &access) const {
    return task ? guarded(access, Sym::apply("eq", {index_, task - tasks_.data()})) : access;
  }

  void describe(FootprintWriter &writer) {
    for (const auto &[task, role] : roles_)
      if (localScalar(interpreter_, role.access.base)) writer.passByCopy(role.access.base, false);
    writer.addLine("index " + writer.print(index_) + " from 0 step 1");
    writer.addLine("schedule dynamic 1");
    for (const auto &[task, role] : roles_) {
      const Access &access = role.access;
      if (access.leader && combined_.contains(*access.leader))
        refuse({false, access.source,
                "what is written to " + scope_.quote(access.source) + " depends on the order of the tasks"});
      if (!writer.canName(access.base) && role.kind == Role::Private) {
        omitted_.push_back(access.base);
        continue;
      }
      if (!writer.canName(access.base))
        refuse({false, access.source,
                "the memory behind " + scope_.quote(access.source) + " cannot be named here"});
      // The writer gives a variable's cell no condition, and takes none that varies as sure.
      const bool sure = task && writer.isSure(guarded(access, 1)) &&
                        !(access.isCell() && writer.isAlwaysCurrent(access.base));
      writer.add(role.verb(), within(task, access), sure ? " must" : role.alike ? " uniform" : "");
    }
    for (const Task &task : tasks_) {
      for (const Resized &container : task.containers) {
        if (!writer.canName(container.access.base))
          refuse({false, container.access.source,
                  "the container in " + scope_.quote(container.access.source) + " cannot be named here"});
        container.describe(writer, false);
      }
      for (const Access &access : task.accesses)
        if (access.kind == Access::Read) anything_ |= !writer.addRead(within(&task, access));
      offerClauses(scope_, interpreter_, *task.directive, writer, omitted_);
    }
    if (anything_ || interpreter_.effects().readsAnything) writer.addLine("anything");
    if (interpreter_.effects().external) writer.addLine("effects");
    if (const std::string line = planProxiedCalls(interpreter_, directive_); !line.empty())
      writer.addLine(line);
  }

  Scope &scope_;
  const Directive &directive_;
  Interpreter interpreter_;
  const Sym index_ = Sym::atom(Sym::Index, "task", nullptr, 0, false);
  std::vector<Task> tasks_;
  /// With the task that it belongs to, or null if it stands for all of them.
  std::vector<std::pair<const Task *, Role>> roles_;
  std::set<Sym> combined_;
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
  DirectiveSite dropped;
  dropped.directive = &directive;
  return dropped;
}

} // namespace hpdl
