#include "core/tracing/pool_reader.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <random>

#include "core/io/clock.h"
#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t bytes_before_chunks = sizeof(pool::Pool) - sizeof(pool::Pool::chunks);

[[noreturn]] void reject_pool(const fs::path& folder, const std::string& reason) {
  throw Failure(ErrorCode::write_failed,
                "Can't make the buffer for the program's records in " +
                    in_quotes(folder.parent_path().string()) + ": " + reason +
                    ". Make room in /dev/shm or TMPDIR, and lift any limit on file size.");
}

std::uint32_t chunks_that_fit(const fs::path& folder) {
  constexpr std::uint32_t least_chunks = 32;
  std::error_code ignored;
  std::uintmax_t bytes =
      std::min<std::uintmax_t>(fs::space(folder, ignored).available / 4, sizeof(pool::Pool));
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0)
    bytes = std::min<std::uintmax_t>(bytes, limit.rlim_cur);
  if (bytes < bytes_before_chunks + least_chunks * sizeof(pool::Chunk))
    reject_pool(folder, "there is no room");
  return static_cast<std::uint32_t>((bytes - bytes_before_chunks) / sizeof(pool::Chunk));
}

/// The program may go on as another user, so the file is open to all who know its name. Nobody else can list
/// the folder.
fs::path secret_path(const fs::path& folder) {
  std::error_code ignored;
  fs::permissions(folder, fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add, ignored);
  std::random_device source;
  return folder / fmt::format("pool-{:08x}{:08x}{:08x}", source(), source(), source());
}

}  // namespace

PoolReader::PoolReader(const fs::path& folder)
    : made_(host_time()),
      path_(secret_path(folder)),
      chunks_(chunks_that_fit(folder)),
      file_(::open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)),
      pool_(nullptr, [](pool::Pool* shared) { munmap(shared, sizeof *shared); }) {
  if (!file_) reject_pool(folder, system_error_text());
  fchmod(file_.number(), 0666);
  errno = posix_fallocate(file_.number(), 0,
                          static_cast<off_t>(bytes_before_chunks + chunks_ * sizeof(pool::Chunk)));
  if (errno != 0) reject_pool(folder, system_error_text());
  void* memory = mmap(nullptr, sizeof(pool::Pool), PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
  if (memory == MAP_FAILED) reject_pool(folder, system_error_text());
  pool_.reset(static_cast<pool::Pool*>(memory));
  for (auto& bits : pool_->taken) bits = ~std::uint64_t{0};
  for (std::uint32_t index = 1; index < chunks_; ++index) pool_->free_chunk(index);
  control().until = latest_time;
}

std::vector<PoolReader::Cursor> PoolReader::take_new_slots() {
  std::vector<Cursor> cursors;
  const std::uint32_t taken = std::min<std::uint32_t>(control().slots_taken, most_threads);
  for (std::uint32_t slot = 0; slot < taken; ++slot) {
    const std::uint64_t owner = is_followed_[slot] ? 0 : pool_->slots[slot].owner.load();
    if (owner == 0) continue;
    cursors.push_back({slot, static_cast<std::uint32_t>(owner >> 32), static_cast<std::uint32_t>(owner)});
    is_followed_[slot] = true;
  }
  return cursors;
}

/// A time outside the pool's life comes from damage, or from a process whose clock is shifted.
bool PoolReader::is_sound(const pool::Head& head, Nanos now) const {
  return std::max<Nanos>(made_ - second, 0) <= head.begin && head.begin <= head.end &&
         head.end <= now + 10 * second;
}

bool PoolReader::drain_chunk(Cursor& cursor, Nanos until, const Take& take) const {
  const pool::Chunk& chunk = pool_->chunks[cursor.chunk];
  const std::uint32_t used = std::min(chunk.used.load(std::memory_order_acquire), pool::Chunk::capacity);
  const Nanos now = host_time();
  while (cursor.position < used) {
    const auto rest = std::span(chunk.words).subspan(cursor.position, used - cursor.position);
    const bool has_head = rest.size() >= pool::head_words;
    const pool::Head head = has_head ? pool::unpack(rest.first<pool::head_words>()) : pool::Head{};
    if (!has_head || head.body_words > rest.size() - pool::head_words || !is_sound(head, now)) {
      control().count_as_lost(until);
      cursor.position = used;
      break;
    }
    if (head.end > until) return false;
    take(head, rest.subspan(pool::head_words, head.body_words));
    cursor.position += static_cast<std::uint32_t>(pool::head_words + head.body_words);
  }
  return true;
}

void PoolReader::drain(Cursor& cursor, Nanos until, const Take& take) {
  if (!is_chunk(cursor.chunk)) cursor.chunk = slot(cursor).first_chunk.load(std::memory_order_acquire);
  while (is_chunk(cursor.chunk)) {
    // Once there is a next one, nothing is added to this one.
    const std::uint32_t next = pool_->chunks[cursor.chunk].next.load(std::memory_order_acquire);
    if (!drain_chunk(cursor, until, take) || !is_chunk(next)) return;
    free_chunk(std::exchange(cursor.chunk, next));
    cursor.position = 0;
  }
}

void PoolReader::drain_polling(const Cursor& cursor, const Take& take) const {
  auto [head, calls] = slot(cursor).polling;
  head.type = pool::Type::polling;
  head.body_words = pool::words_in<pool::Polling>;
  if (calls.count > 0 && is_sound(head, host_time()))
    take(head, std::bit_cast<std::array<std::uint64_t, 2>>(calls));
}

/// Emptied, so that not even a damaged chain can lead in a circle.
void PoolReader::free_chunk(std::uint32_t index) {
  pool_->chunks[index].used = 0;
  pool_->chunks[index].next = pool::no_chunk;
  pool_->free_chunk(index);
}

void PoolReader::free_slot(const Cursor& cursor) {
  if (is_chunk(cursor.chunk)) {
    if (cursor.position < pool_->chunks[cursor.chunk].used) control().count_as_lost(host_time());
    free_chunk(cursor.chunk);
  }
  pool::Slot& freed = pool_->slots[cursor.slot];
  freed.first_chunk = pool::no_chunk;
  freed.open_begin = freed.own_time = 0;
  freed.layer_work = LayerWork::none;
  freed.polling = {};
  freed.owner = 0;
  is_followed_[cursor.slot] = false;
}

std::optional<bool> PoolReader::is_attached(std::uint32_t process) const {
  struct flock lock = pool::lock_of(process);
  if (fcntl(file_.number(), F_OFD_GETLK, &lock) != 0) return std::nullopt;
  return lock.l_type != F_UNLCK;
}

}  // namespace cltare
