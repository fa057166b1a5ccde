// Compiles every default tiling for Intel's and AMD's GPUs, with their makers' compilers and no such GPU.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "core/workload/gemm/designs.h"
#include "core/workload/gemm/gpu_tables.h"
#include "core/workload/gemm/tilings.h"
#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

/// AMD's device library is not at hand, and a call to a missing function would take registers and a stack.
constexpr const char* amd_built_ins = R"(
#define get_local_id(side) ((size_t)__builtin_amdgcn_workitem_id_x())
#define get_group_id(side) ((size_t)(side ? __builtin_amdgcn_workgroup_id_y() : __builtin_amdgcn_workgroup_id_x()))
#define barrier(flags) (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
                        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define min __builtin_elementwise_min
)";

/// What the compiler says of spills, which is nothing if there are none.
std::string spills_of(const ProgramText& program, const std::string& gpu) {
  const TestFolder folder;
  const bool is_amd = gpu.starts_with("gfx");
  write_file(folder / "kernel.cl", (is_amd ? amd_built_ins : "") + program.source);
  const std::string compile =
      is_amd ? fmt::format("clang-19 -target amdgcn-amd-amdhsa -mcpu={} -nogpulib -O3 {} -S -o - kernel.cl",
                           gpu, program.options)
             : fmt::format("ocloc compile -device {} -file kernel.cl -options {}", gpu,
                           shell_word(program.options.substr(3)));
  const Ran ran = shell(fmt::format(
      "cd {} && {} >log 2>&1 || {{ cat log >&2; exit 1; }}; grep -E {} log || true",
      shell_word(folder.path()), compile, is_amd ? "'ScratchSize: [1-9]'" : "-i 'spill|scratch'"));
  EXPECT_EQ(ran.status, 0) << ran.err;
  return ran.out;
}

class Spills : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    constexpr Tool ocloc{"ocloc", "command -v ocloc"};
    if (device.name.starts_with("gfx")) return;
    SKIP_WITHOUT(ocloc);
  }

  const DeviceInfo device = fake_device(DeviceType::gpu, GetParam());
};

TEST_P(Spills, NoDefaultTilingHasAny) {
  std::set<std::string> compiled;
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    // Tiger Lake and Arc have no f64.
    if (precision == Precision::f64 && (device.name == "tgllp" || device.name == "acm-g10")) continue;
    for (const Shape& shape : {Shape{8, 8, 8}, {8, 8, 9}, {8, 9, 8}, {8, 9, 9}}) {
      for (const RatedTiling& entry : gpu_table(precision, is_aligned(shape, precision, device), device)) {
        const ProgramText program =
            tuned_design(entry.tiling, {.shape = shape, .precision = precision}, device).program;
        if (compiled.insert(program.options).second) {
          EXPECT_EQ(spills_of(program, device.name), "") << program.options;
        }
      }
    }
  }
}

TEST_P(Spills, TheCheckSeesThoseOfATilingThatIsTooLarge) {
  EXPECT_NE(spills_of(tuned_design({128, 256, 4, 16, 16}, {.shape = {8, 8, 8}}, device).program, device.name),
            "");
}

INSTANTIATE_TEST_SUITE_P(Gpus, Spills, testing::Values("skl", "tgllp", "acm-g10", "gfx906", "gfx1030"),
                         [](const auto& one) {
                           std::string name = one.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace cltare
