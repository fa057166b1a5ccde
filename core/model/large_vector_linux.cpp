#include "core/model/large_vector.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <memory>

namespace cltare {

void ask_for_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  if (std::align(huge_page, 2 * huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

void return_freed_memory() {
  malloc_trim(0);
}

void map_large_blocks_afresh() {
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
}

bool is_address_space_limited() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace cltare
