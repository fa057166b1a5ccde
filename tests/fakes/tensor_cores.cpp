#include "tests/fakes/tensor_cores.h"

#include <regex>
#include <string>

namespace {

// In a warp, item 4i + j holds [i][j] of the first factor, [j][i] of the second, and the sums [i][2j] and
// [i][2j + 1].
constexpr const char* instructions = R"(
void m8n8k4(local real* exchange, real* left, real* right, real a, real b) {
  const int lane = get_local_id(0) % 32;
  local real* warp = exchange + (get_local_id(0) - lane) * 2;
  warp[lane] = a;
  warp[32 + lane] = b;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int d = 0; d < 4; ++d) {
    *left += warp[lane / 4 * 4 + d] * warp[32 + lane % 4 * 8 + d];
    *right += warp[lane / 4 * 4 + d] * warp[32 + lane % 4 * 8 + 4 + d];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

void m16n8k4(local real* exchange, real* c0, real* c1, real* c2, real* c3, real a0, real a1, real b) {
  m8n8k4(exchange, c0, c1, a0, b);
  m8n8k4(exchange, c2, c3, a1, b);
}
)";

// Each copy is done at once, so a wrong count of those to wait for goes unnoticed.
constexpr const char* copies = R"(
#define START_COPY(to, from, width, exists) for (int w = 0; w < width; ++w) (to)[w] = (exists) ? (from)[w] : 0
#define END_SLICE()
#define WAIT_FOR_ALL_BUT(slices)
)";

std::string without_ptx(std::string source) {
  if (source.find("mma.sync") == std::string::npos) return source;
  const auto replace = [&](const char* pattern, const std::string& with) {
    source = std::regex_replace(source, std::regex(pattern), with);
  };
  replace(R"(__asm__ volatile\(\s*"mma\.sync\.aligned\.(\w+)[^:]*:([^:]*):)", "$1(exchange, $2,");
  replace(R"("\+d")", "&");
  replace(R"("d")", "");
  replace("#define (START_COPY|END_SLICE|WAIT_FOR_ALL_BUT)", "$&_UNUSED");
  replace(R"(void start_slice\()", std::string(copies) + "$&");
  replace(R"(void multiply\()", std::string(instructions) + "$&local real* exchange, ");
  replace(R"(multiply\(this)", "multiply(exchange, this");
  replace("const Task task =", "local real exchange[2 * ITEMS]; $&");
  return source;
}

}  // namespace

void emulate_tensor_cores(cl_icd_dispatch& layered) {
  static const auto create = layered.clCreateProgramWithSource;
  layered.clCreateProgramWithSource = [](cl_context context, cl_uint /*count*/, const char** texts,
                                         const size_t* lengths, cl_int* error) {
    const std::string source = without_ptx(lengths != nullptr ? std::string(*texts, *lengths) : *texts);
    const char* text = source.c_str();
    return create(context, 1, &text, nullptr, error);
  };
}
