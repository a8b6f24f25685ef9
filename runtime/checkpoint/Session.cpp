#include "checkpoint/Session.h"

#include "checkpoint/Digests.h"
#include "checkpoint/OpenFiles.h"
#include "checkpoint/SaveFile.h"
#include "io/Formats.h"
#include "io/Places.h"
#include "platform/Generators.h"
#include "platform/Process.h"

#include <cstdlib>
#include <cstring>

namespace hpdl::checkpoint {
namespace {

namespace fs = std::filesystem;

Identity identify(const char *source) {
  const std::vector<std::string> words = platform::commandLine();
  return {
      fs::path(platform::executablePath()).filename(), source, {words.begin() + !words.empty(), words.end()}};
}

std::string commandOf(const Identity &identity) {
  std::string command = identity.program;
  for (const std::string &argument : identity.arguments) command += ' ' + argument;
  return command;
}

std::string hashOf(const Identity &identity) {
  const std::string text = identity.source + commandOf(identity);
  return std::to_string(checksum(text.data(), std::ssize(text)));
}

bool userInsists() {
  const char *setting = std::getenv("HPDL_RESUME");
  if (setting == nullptr || *setting == '\0') return false;
  if (std::strcmp(setting, "anyway") != 0)
    throw Refusal("HPDL_RESUME is '" + std::string(setting) + "'; it must be 'anyway', or not be set");
  return true;
}

[[noreturn]] void refuse(const std::string &save, const std::string &reason) {
  throw Refusal(save + " was saved " + reason + "; use another folder, or remove this one to start again");
}

void compareSizes(const std::string &save, const Manifest &saved, const Origins &origins) {
  const auto [then, now] = std::ranges::mismatch(saved.sizes, origins.sizes());
  if (then == saved.sizes.end() && now == origins.sizes().end()) return;
  if (then == saved.sizes.end() || now == origins.sizes().end() || then->first != now->first)
    refuse(save, "with other arrays");
  refuse(save, "with other array sizes: '" + then->first + "' had " + std::to_string(then->second) +
                   " bytes, and now has " + std::to_string(now->second));
}

/// Those of the C++ streams, with their states.
std::string writeFormats() {
  io::Formats formats;
  formats.record();
  Writer out;
  formats.write(out);
  return std::move(out.bytes);
}

void readFormats(const std::string &bytes) {
  // An older save has none.
  if (bytes.size() != writeFormats().size()) return;
  io::Formats formats;
  formats.record();
  Reader in(bytes);
  formats.read(in);
}

} // namespace

Session::Session(Arrays &arrays, const std::string &folder, const char *source, const char *units,
                 Supervisor *supervisor)
    : arrays_(arrays), comm_(arrays.comm()), path_(fs::absolute(folder)), identity_(identify(source)),
      outputs_(comm_, path_ / "hpdl-files"), inputs_(comm_, outputs_, units), supervisor_(supervisor),
      isInsisting_(userInsists()) {}

void Session::tell(const char *event, long number) const {
  if (supervisor_ != nullptr) supervisor_->tell(event, number);
}

void Session::objectTo(const std::string &difference) const {
  if (isInsisting_) return report(comm_, latest_ + " was saved " + difference + "; resuming anyway");
  throw Refusal(latest_ + " was saved " + difference +
                "; remove the folder to start again, or set HPDL_RESUME=anyway to go on from that state");
}

void Session::open() {
  // Only rank 0 uses it. But loading it also starts the libraries that it shares with the program, whose
  // constructors the other ranks would otherwise run later, as replicated code.
  loadHdf5();
  if (comm_.isRoot()) folder_.emplace(path_, supervisor_ != nullptr);
  choose();
  if (comm_.isRoot()) {
    requireNoChildSince(numberOf(latest_));
    // The files will no longer suit a later save, even if that can be read another time.
    folder_->removeAfter(latest_);
    outputs_.rollBack(numberOf(latest_), pending_ ? pending_->outputs : std::vector<OutputFile>(),
                      hashOf(identity_));
    if (const std::string file = pending_ ? inputs_.changedFile(pending_->prelude) : ""; !file.empty())
      objectTo("with other contents in " + file);
  }
  process_ = pending_ && pending_->process != 0 ? pending_->process : platform::ownProcessId();
  comm_.broadcast(io::bytesOf(&process_), 0);
  io::showProcessId(static_cast<pid_t>(process_));
  if (pending_ && pending_->process != 0) children_.setEarlierId(process_);
  if (pending_)
    inputs_.replay(pending_->prelude, isInsisting_);
  else
    outputs_.logFrom(0);
  if (!pending_) tell("resumed", 0);
  comm_.barrier();
}

void Session::requireNoChildSince(long save) const {
  // Whoever starts a job from the beginning by hand means to run all of it.
  if (save == 0 && supervisor_ == nullptr) return;
  const std::optional<std::string> child = children_.startedSince(save, hashOf(identity_));
  if (!child) return;
  if (save != 0) return objectTo("before the end of " + *child + ", whose work cannot be undone");
  if (!isInsisting_)
    throw Refusal("nothing was saved after the start of " + *child +
                  ", whose work cannot be undone; remove " + path_.string() + " to start again");
}

void Session::choose() {
  const std::vector<std::string> saves = folder_ ? folder_->saves() : std::vector<std::string>();
  for (std::size_t k = 0; !(latest_ = comm_.fromRoot(k < saves.size() ? saves[k] : "")).empty(); ++k) {
    const std::optional<std::string> text = checkSave(comm_, latest_);
    if (!text) {
      report(comm_, latest_ + " is truncated or corrupt; " +
                        (k + 1 < saves.size() ? "trying the save before it" : "starting from the beginning"));
      continue;
    }
    const Identity &saved = pending_.emplace(Manifest::fromJson(*text)).identity;
    if (saved.program != identity_.program) refuse(latest_, "by another program, '" + saved.program + "'");
    if (saved.source != identity_.source)
      objectTo("by another program of this name, or another version of it");
    if (saved.arguments != identity_.arguments) objectTo("with other arguments: " + commandOf(saved));
    if (!pending_->lacks.empty()) objectTo("without " + pending_->lacks);
    if (const std::string file = inputs_.changedSource(pending_->prelude); !file.empty())
      objectTo("by a program with another version of " + file);
    return;
  }
}

Int Session::begin(const Description &description, int &error) {
  const std::scoped_lock lock(witness_.mutex());
  witness_.requireNothingHeld();
  origins_.emplace(arrays_, description);
  const OpenFiles open(comm_, outputs_);
  if (description.usesHandles) open.requireNoHandles();
  openAtFirst_ = open.positions();
  settings_.emplace(outputs_);
  unsaved_.emplace(open);
  inputs_.loopBegins(digestsOf(arrays_, origins_->takeStartingItems()));
  outputs_.shareReads();
  outputs_.loopBegins();
  if (const std::string child = children_.takeUnrepeatable(); !child.empty())
    printMessage({}, "the code before the loop starts " + child +
                         ", so this run will resume only with HPDL_RESUME=anyway");
  if (!pending_ && !isInsisting_ && !description.unhashed.empty() && !inputs_.unrepeatable().empty())
    report(comm_, "'" + description.unhashed + "' cannot be compared, and may depend on " +
                      inputs_.unrepeatable() + ", so this run will resume only with HPDL_RESUME=anyway");
  if (!pending_) return 0;
  const Int step = pending_->step;
  resume(description, *pending_);
  if (pending_->error >= 0) error = pending_->error;
  pending_.reset();
  return step;
}

void Session::resume(const Description &description, const Manifest &saved) {
  compareSizes(latest_, saved, *origins_);
  const OpenFiles open(comm_, outputs_);
  if (!open.sameAs(saved.open)) refuse(latest_, "with other files open");
  const std::string value =
      comm_.fromRoot(comm_.isRoot() ? inputs_.changedValue(saved.prelude, description.unhashed) : "");
  if (!value.empty()) objectTo("by a run whose loop began with another value of " + value);
  readSave(arrays_, latest_, origins_->relink(description, saved.links));

  platform::RandomState random;
  std::copy_n(saved.random.begin(), std::min(saved.random.size(), random.size()), random.begin());
  platform::setRandomState(random);
  if (comm_.isRoot()) {
    outputs_.putBack();
    outputs_.cutBack(saved.outputs);
  }
  comm_.barrier();
  open.reopen(saved.open, outputs_);
  outputs_.logFrom(numberOf(latest_));
  open.keepMapped(outputs_);
  Settings::apply(saved.settings, outputs_);
  readFormats(saved.formats);
  io::continueClocks(saved.clocks);
  if (!isInsisting_) io::lostTokens = "from before the save, and its place there was not saved";
  tell("resumed", numberOf(latest_));
  report(comm_, "resuming after " + std::to_string(saved.step) + " steps, from " + latest_);
}

std::string Session::findLack(const std::vector<Item> &items, const OpenFiles &open) const {
  if (const std::string name = firstUneven(arrays_, items); !name.empty())
    return std::string("each rank's own value of '").append(name).append("'");
  if (const std::string name = open.firstUnplaced(); !name.empty())
    return "what a stream has taken from " + name;
  return Unsaved(open).changeSince(*unsaved_);
}

bool Session::save(const Description &description, Int loop, Int step, bool outputIsWhole, int error) {
  const std::scoped_lock lock(witness_.mutex());
  witness_.requireNothingHeld();
  Contents contents = origins_->collect(description);
  const OpenFiles open(comm_, outputs_);
  if (!open.sameAs(openAtFirst_))
    throw Refusal("other files are open than when the loop began; open them before the loop, or close them "
                  "in the same step");
  outputs_.shareReads();
  outputIsWhole &= outputs_.sync(open.writable());
  const platform::RandomState random = platform::randomState();
  const Manifest manifest{identity_,
                          loop,
                          step,
                          origins_->sizes(),
                          std::move(contents.links),
                          {random.begin(), random.end()},
                          outputs_.save(open.writable()),
                          open.positions(),
                          inputs_.prelude(),
                          process_,
                          io::steadyClocks(),
                          Settings(outputs_).since(*settings_),
                          error,
                          writeFormats(),
                          findLack(contents.items, open)};
  if (!manifest.lacks.empty() && !std::exchange(hasLacked_, true) && !isInsisting_)
    report(comm_, manifest.lacks + " cannot be saved, so this run will resume only with HPDL_RESUME=anyway");
  const observe::Site &site = observe::siteAt(description.place, observe::SiteKind::Checkpoint);
  observe::tell(&observe::Observer::entered, site);
  const observe::Span span(site);

  const std::string draft = comm_.fromRoot(folder_ ? folder_->newDraft() : ""), previous = latest_;
  std::string problem = "the program's own output could not be written";
  if (outputIsWhole) {
    const int failure =
        writeSave(arrays_, draft, comm_.isRoot() ? manifest.toJson() : "", contents.items, site);
    problem = failure != 0 ? std::strerror(failure) : "";
  }
  try {
    if (comm_.isRoot() && problem.empty()) {
      tell("saving", numberOf(previous) + 1);
      latest_ = folder_->publish(draft, previous);
      outputs_.forgetBefore(numberOf(previous));
    }
  } catch (const fs::filesystem_error &failure) {
    problem = failure.code().message();
  }
  if (const std::string latest = comm_.fromRoot(latest_); latest != previous) {
    latest_ = latest;
    outputs_.logFrom(numberOf(latest_));
    open.keepMapped(outputs_);
    children_.logBegins();
    return true;
  }
  std::error_code ignored;
  if (comm_.isRoot()) fs::remove(draft, ignored);
  report(comm_, "cannot save in " + path_.string() + ": " + problem + "; earlier saves are kept");
  return false;
}

void Session::finish(bool isInLoop) {
  const std::scoped_lock lock(witness_.mutex());
  if (pending_) {
    abandon();
    tell("ended", witness_.status());
    return report(comm_, "the program ended before it reached the loop of " + latest_ + ", which is kept");
  }
  outputs_.sync({});
  tell("ended", witness_.status());
  if (folder_ && (witness_.status() == 0 || (!isInLoop && latest_.empty()))) folder_->markFinished();
}

} // namespace hpdl::checkpoint
