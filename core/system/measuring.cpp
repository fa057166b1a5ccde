// Each process that measures holds a shared lock on one file. A process's own lock never stands in its way,
// and goes when it ends.
#include "core/system/measuring.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <string>

namespace cltare {
namespace {

std::mutex holders_mutex;
int holders = 0;

/// Not in the home folder, which several machines may share.
int lock_file() {
  static const int file = [] {
    const char* folder = std::getenv("XDG_RUNTIME_DIR");
    const std::string name = "/cltare-" + std::to_string(getuid()) + ".lock";
    constexpr int flags = O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    const int own = folder != nullptr && *folder == '/' ? open((folder + name).c_str(), flags, 0600) : -1;
    return own >= 0 ? own : open(("/tmp" + name).c_str(), flags, 0600);
  }();
  return file;
}

/// Gives the type of lock that the system answers with.
short control_lock(int command, short type) {
  struct flock lock{};
  lock.l_type = type;
  return fcntl(lock_file(), command, &lock) == 0 ? lock.l_type : short{F_UNLCK};
}

}  // namespace

Measuring::Measuring() {
  const std::scoped_lock lock(holders_mutex);
  if (holders++ == 0) control_lock(F_SETLK, F_RDLCK);
}

Measuring::~Measuring() {
  const std::scoped_lock lock(holders_mutex);
  if (--holders == 0) control_lock(F_SETLK, F_UNLCK);
}

bool Measuring::is_another_process() {
  return control_lock(F_GETLK, F_WRLCK) != F_UNLCK;
}

}  // namespace cltare
