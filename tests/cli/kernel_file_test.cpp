#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/job_maker.h"
#include "tests/support/program.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

class KernelFileTest : public testing::Test {
 protected:
  /// The body is on line 6.
  static std::string kernel(const std::string& body, const std::string& name = "gemm") {
    return "// Größe × ✓\nkernel void " + name +
           "(int m, int n, int k, global const float* a, global const float* b, global float* c) {\n"
           "  int x = get_global_id(0), y = get_global_id(1); float sum = 0;\n"
           "  if (x >= n || y >= m) return;\n"
           "  for (int i = 0; i < k; ++i) sum += a[y * k + i] * b[i * n + x];\n  " +
           body + "\n}\n";
  }

  [[nodiscard]] Ran run(const std::string& source, const std::string& flags = "") const {
    write_file(folder / "mine.cl", source);
    return shell("cltare run --json --device cpu --size 21x19x17 --kernel " + folder / "mine.cl" + " " +
                 flags);
  }

  const std::string right = "c[y * n + x] = sum;";
  TestFolder folder;
};

TEST_F(KernelFileTest, IsVerifiedAndShownBesideTheTunedKernel) {
  const json report =
      run(kernel(right, "any_name"), "--device host --local 8x4 --beside-tuned -o " + folder / "run").json();
  EXPECT_EQ(report["verified"], true);
  EXPECT_EQ(report["tuned"]["iterations"], 10);
  EXPECT_THAT(report["kernels"].dump(), AllOf(HasSubstr("any_name"), HasSubstr("gemm_cpu")));
  EXPECT_EQ(load_recording(folder / "run").work_sizes.at(0), (WorkSize{{24, 12}, {8, 4}}));
  EXPECT_THAT(shell("cltare report " + folder / "run").out, HasSubstr("mine.cl takes"));
}

TEST_F(KernelFileTest, TakesEveryEncodingAndKeepsItsLineNumbers) {
  for (const char* conversion :
       {"printf '\\357\\273\\277'; sed 's/$/\\r/'", "tr '\\n' '\\r'", "iconv -f UTF-8 -t UTF-16",
        "iconv -f UTF-8 -t UTF-16BE", "iconv -c -f UTF-8 -t LATIN1", "sed 's/^ /\u00A0/'"}) {
    const auto converted = [&](const std::string& source) {
      write_file(folder / "plain", source);
      return shell("(" + std::string(conversion) + ") <" + folder / "plain").out;
    };
    EXPECT_EQ(run(converted(kernel(right))).json()["verified"], true) << conversion;
    const Ran broken = run(converted(kernel("c[0] = oops;")));
    EXPECT_EQ(broken.status, 1);
    EXPECT_THAT(broken.err, AllOf(HasSubstr("mine.cl:6:"), HasSubstr("oops"))) << conversion;
  }
}

TEST_F(KernelFileTest, OneWithAnIncludeIsBuiltOnceARun) {
  write_file(folder / "store.h", "#define STORE " + right);
  for (const char* flags : {"--transfer pipelined", "--device host --split auto"}) {
    const json report = run("#include \"store.h\"\n" + kernel("STORE"), flags).json();
    EXPECT_EQ(report["verified"], true) << flags;
    const auto is_build = [](const json& call) { return call["name"] == "clBuildProgram"; };
    EXPECT_EQ(std::ranges::find_if(report["calls"], is_build)->at("count"), 1) << flags;
  }
}

TEST_F(KernelFileTest, AWrongResultNamesTheElement) {
  const Ran ran = run(kernel("if (x != 7 || y != 13) " + right));
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.json()["verified"], false);
  EXPECT_THAT(ran.err, HasSubstr("C[13][7] is NaN"));
}

TEST_F(KernelFileTest, ACrashOrAnEndlessLoopIsReportedAsSuch) {
  const Ran crashed = run(kernel("c[(long)k << 40] = sum;"));
  EXPECT_EQ(crashed.json()["error"]["code"], "crash");
  EXPECT_THAT(crashed.err, HasSubstr("mine.cl probably crashed"));
  // A smaller k ends, and fills the driver's cache, so that no compile passes for the hang.
  const std::string endless = kernel(right + "while (k > 16) ((volatile global float*)c)[0] = sum;");
  write_file(folder / "mine.cl", endless);
  run_job("--device cpu --size 21x19x16 --kernel " + folder / "mine.cl");
  const Ran hung = run(endless, "--timeout 5");
  EXPECT_EQ(hung.json()["error"]["code"], "hang");
  EXPECT_THAT(hung.err, HasSubstr("endless loop"));
}

TEST_F(KernelFileTest, IsNotCalledVerifiedWithoutRowsNorOverwritten) {
  EXPECT_EQ(run(kernel(""), "--device host --split 0 -o " + folder / "run").status, 0);
  EXPECT_THAT(shell("cltare report " + folder / "run").out, HasSubstr("mine.cl did"));
  EXPECT_EQ(run(kernel(right), "-o " + folder / "mine.cl").status, 2);
  EXPECT_EQ(read_file(folder / "mine.cl"), kernel(right));
}

TEST_F(KernelFileTest, SaysWhatDoesNotFit) {
  EXPECT_THAT(run("kernel void f(int m) {}").err, HasSubstr("gives f 1 argument"));
  EXPECT_THAT(run(kernel(right, "one") + kernel(right, "two")).err, HasSubstr("none is named gemm"));
  EXPECT_EQ(run(kernel("", "other") + kernel(right)).status, 0);
  EXPECT_THAT(run(" \n").err, HasSubstr("is empty"));
  EXPECT_THAT(run(kernel(right), "--local 4096x4096").err, HasSubstr("work-items a group"));
  EXPECT_EQ(run(kernel(right), "--local 16").status, 2);
  EXPECT_EQ(shell("cltare run --kernel missing.cl").status, 2);
  EXPECT_EQ(shell("cltare run --local 4x4").status, 2);
}

}  // namespace
}  // namespace cltare
