// Counting a kernel's lines, on PoCL.
#include <rapidcheck.h>

#include "core/model/text.h"
#include "tests/cli/capture_fixture.h"

namespace cltare {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Counting : public Capturing {
 protected:
  void SetUp() override { SKIP_WITHOUT(clang); }

  /// `body` begins on line 3, or that much later as `before` has lines.
  json count(const std::string& body, const std::string& before = "", int items = 4096,
             const std::string& variables = "") {
    write_file(folder / "work.cl", before +
                                       "kernel void work(global float* to, global const float* from) {\n"
                                       "  const int i = get_global_id(0), l = get_local_id(0);\n" +
                                       body + "\n}\n");
    const Ran captured = capture("from-file " + std::to_string(items), "work");
    EXPECT_EQ(captured.status, 0) << captured.err;
    return shell(with_clang + variables + " cltare inspect --json --seconds 0.1 -o " + saved + " " + file)
        .json();
  }

  static json line_of(const json& report, const std::string& part) {
    for (const json& line : report.at("lines")) {
      if (line.at("source").get<std::string>().find(part) != std::string::npos) return line;
    }
    ADD_FAILURE() << "no line has " << part << ": " << report.at("notes");
    return {};
  }

  // The device's limits are shared among the tests, since they take seconds to measure.
  const std::string with_clang = "CLTARE_CLANG= XDG_CACHE_HOME='" BUILD_FOLDER "/tests/limits' ";
  const std::string saved = folder / "counted.cltare";
};

TEST_F(Counting, BytesOperationsAndRunsAreExact) {
  constexpr int items = 1 << 18;
  const json report = count(
      "float sum = 0;\n"
      "for (int j = 0; j < 16; ++j)\n"
      "  sum += from[16 * i + j] * from[j];\n"
      "if (i % 4 == 0)\n"
      "  sum = l < 32 ? mad(sum, sum, 1.0f) : sum;\n"
      "to[i] += sum;",
      "", items);
  EXPECT_LT(report.at("counted_groups"), report.at("groups"));
  EXPECT_EQ(report.at("flops"), 33 * items + items / 4);
  EXPECT_EQ(report.at("bytes"), 4 * 18 * items);
  EXPECT_EQ(report.at("requested_bytes"), 4 * 34 * items);
  EXPECT_EQ(line_of(report, "mad(").at("executions"), items / 4);
  const json line = line_of(report, "sum +=");
  EXPECT_EQ(line.at("executions"), 16 * items);
  EXPECT_EQ(line.at("line"), 5);
  EXPECT_EQ(line.at("file"), folder / "work.cl");
  const json& rows = line.at("accesses").at(0);
  EXPECT_EQ(rows.at("text"), "from[16 * i + j]");
  EXPECT_EQ(rows.at("stride_bytes"), 64);
  EXPECT_EQ(rows.at("loop_stride_bytes"), 4);
  EXPECT_EQ(rows.at("sectors_per_request"), 32);
  EXPECT_EQ(line.at("accesses").at(1).at("stride_bytes"), 0);
  EXPECT_EQ(line_of(report, "to[i]").at("accesses").at(0).at("kind"), "read-write");
  EXPECT_GT(report.at("peak_gbps"), 0);
  EXPECT_EQ(shell("cltare report --json " + saved).json(), report);
  EXPECT_LE(std::ranges::count(shell("cltare report " + saved).out, '\n'), 40);
}

TEST_F(Counting, LinesAreTheUsersThroughMacrosHelpersAndIncludedFiles) {
  write_file(folder / "headers/früh.h",
             "// A helper.\nfloat first(global const float* of) {\n  return of[0];\n}\n");
  const json report = count(
      "local float tile[64][2];\n"
      "tile[l][0] = SECOND(\n"
      "    from + 2 * i);\n"
      "barrier(CLK_LOCAL_MEM_FENCE);\n"
      "to[i] = first(from + THREE * i) + tile[l][0] + vload4(i, from).y;\n"
      "if (l == 0) atomic_or((global int*)from + 16 * 4096 - 1, 0);",
      "#include \"früh.h\"\n#define SECOND(of) (of)[1]\n");
  const json helper = line_of(report, "return of[0]");
  EXPECT_EQ(helper.at("file"), folder / "headers/früh.h");
  EXPECT_EQ(helper.at("line"), 3);
  EXPECT_EQ(helper.at("accesses").at(0).at("stride_bytes"), 12);
  const json macro = line_of(report, "SECOND(");
  EXPECT_EQ(macro.at("line"), 6);
  EXPECT_EQ(macro.at("accesses").at(0).at("bank_turns"), 2);
  EXPECT_EQ(macro.at("accesses").at(1).at("used_share"), 0.5);
  EXPECT_EQ(line_of(report, "vload4").at("accesses").back().at("bytes_each"), 16);
  EXPECT_EQ(line_of(report, "atomic_or").at("accesses").at(0).at("count"), 64);
}

TEST_F(Counting, ConditionsAreAsTheDevicesCompilerSeesThem) {
  const json report = count(
      "#if defined(cl_khr_byte_addressable_store) && !defined(__SPIR__) && !defined(cl_made_up_atomics)\n"
      "to[i] = from[i] + 1;\n#else\nto[i] = 1 + from[i];\n#endif");
  EXPECT_EQ(line_of(report, "from[i] + 1").at("executions"), 4096);
  EXPECT_TRUE(line_of(report, "1 + from[i]").at("executions").is_null());
}

TEST_F(Counting, AWalkThatIsRepeatedCountsOnceAsDistinctBytes) {
  const json report = count(
      "float sum = 0;\nfor (int again = 0; again < 5; ++again)\n"
      "  for (int j = 0; j < 12; ++j) sum += from[j * 5000 + i];\nto[i] = sum;");
  EXPECT_EQ(report.at("bytes"), 4 * 13 * 4096);
}

TEST_F(Counting, ImagesHaveTheirPixelsCounted) {
  capture("images", "shift");
  const json report = shell(with_clang + "cltare inspect --json --seconds 0.1 " + file).json();
  const json accesses = line_of(report, "write_imagef").at("accesses");
  ASSERT_EQ(accesses.size(), 2);
  EXPECT_EQ(accesses.at(1).at("space"), "image");
  EXPECT_EQ(accesses.at(1).at("stride_bytes"), accesses.at(1).at("bytes_each"));
}

TEST_F(Counting, WithoutCountsOneSentenceSaysWhy) {
  const auto notes_of = [](const json& report) {
    EXPECT_TRUE(report.at("lines").is_null());
    EXPECT_EQ(report.at("verified"), true);
    return report.at("notes").dump();
  };
  EXPECT_THAT(notes_of(count("to[i] = 1;", "", 4096, "CLTARE_CLANG=absent")),
              HasSubstr("CLTARE_CLANG is 'absent'"));
  // These two macros have a value only on the device.
  EXPECT_THAT(
      notes_of(count("to[i] = __x86_64__ + __aarch64__;",
                     "#ifdef __x86_64__\n#define __aarch64__ 0\n#else\n#define __x86_64__ 0\n#endif\n")),
      HasSubstr("clang can't take this source"));
  EXPECT_THAT(notes_of(count("to[i] = __clang_patchlevel__ + sizeof(__FILE__);")),
              HasSubstr("result is not your program's"));
}

TEST_F(Counting, TheRewrittenKernelPassesOclgrind) {
  SKIP_WITHOUT(oclgrind);
  count("local float tile[64];\ntile[l] = from[i];\nbarrier(CLK_LOCAL_MEM_FENCE);\nto[i] = tile[63 - l];");
  // With little memory, the device's limits are soon measured.
  const Ran ran = shell(with_clang + under_oclgrind +
                        " OCLGRIND_GLOBAL_MEM_SIZE=4000000 cltare inspect --json --seconds 0.1 " + file);
  EXPECT_THAT(ran.err, testing::Not(testing::ContainsRegex(oclgrind_complaints)));
  EXPECT_EQ(line_of(ran.json(), "to[i]").at("accesses").at(1).at("stride_bytes"), -4);
}

/// Fills each mark of a pattern at random: $S with a statement, $E with a float and $I with an index.
std::string grown(const std::string& pattern, int depth) {
  using Choices = std::vector<std::string>;
  static const std::map<char, std::pair<Choices, Choices>> leaves_and_branches{
      {'I',
       {{"i", "l", "(i ^ 5)", "(n++ & 7)"},
        {"(((int)$E) & 1023)", "($I + $I) / 2", "pick(n++ & 3, $I, $I)"}}},
      {'E',
       {{"v", "2.5f", "M_PI_F", "tile[63 - l]", "table[l & 3]", "from[i]", "one()", "pair.b", "vector.y"},
        {"from[$I]", "*(from + $I)", "($E + $E)", "fmin($E * $E, 99.0f)", "($E > 40 ? $E : $E)",
         "twice(from, $I)", "((global const float4*)from)[$I].z", "((global const Pair*)from + $I)->b",
         "vload3($I, from).s2", "as_float(as_int($E) & ~7)", "((float4)from[$I]).w", "((float2)($E, v)).x",
         "($E > 9 && $E < 90)", "(float)sizeof(twice(from, $I))", "(n++, $E)"}}},
      {'S',
       {{"v = $E;", "to[i] += $E;", "to[i]=$E;", ";", "pair = ((global const Pair*)from)[$I];",
         "vector.xy = $E;", "{ float few[3] = {$E}; v += few[0] + few[2]; }", "add(to + i, $E);"},
        {"if ($E > 20) $S", "if ($E > 20) $S else $S", "{$S$S}", "for (int j = 0; j < 2; ++j) $S",
         "for (float f = $E; f < 3 && ++n < 50; f += 1.5f) { if (n & 1) continue; $S }",
         "{ int k = 0; do $S while (++k < 2); }",
         "switch ($I & 3) { case 0: $S case 1 + 1: $S break; default: $S }",
         "\n#pragma unroll\nfor (int j = 0; j < 2; ++j)\n$S"}}}};
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      text += pattern[at];
      continue;
    }
    const auto& [leaves, branches] = leaves_and_branches.at(pattern[++at]);
    const auto draw = [](const auto& generator) {
      return *rc::gen::noShrink(rc::gen::resize(100, generator));
    };
    text +=
        grown(draw(rc::gen::elementOf(draw(rc::gen::inRange(0, 4)) < depth ? branches : leaves)), depth - 1);
  }
  return text;
}

TEST_F(Counting, MadeUpKernelsGiveTheSameResultWhenRewritten) {
  const std::string helpers =
      "#pragma OPENCL FP_CONTRACT OFF\n"
      "typedef struct { int a; float b; } Pair;\nconstant float table[] = {1, 2 * 3.0f, 4, 8};\n"
      "float one(void);\nfloat one(void) { return 1; }\nint pick(int n, int a, int b) { return n ? a : b; }\n"
      "float twice(global const float* of, int at) { return of[at] + of[at] * one(); }\n"
      "void add(global float* to, float v) { *to += v; }\nkernel void other(global float* to) { add(to, "
      "one()); }\n";
  // Each trial compiles twice, so there are few, and each has many statements.
  rc::detail::TestParams trials = rc::detail::configuration().testParams;
  trials.maxSuccess = 5;
  trials.disableShrinking = true;
  const auto result = rc::detail::checkTestable(
      [&] {
        std::string body =
            "local float tile[64];\nfloat v = 1;\nint n = 0;\nPair pair = {0, 1};\nfloat4 vector = 1;\n"
            "tile[l] = from[i];\nbarrier(CLK_LOCAL_MEM_FENCE);\n";
        for (int statement = 0; statement < 16; ++statement) body += grown("$S\n", 4);
        const json report = count(body + "to[i] += v + n + pair.b + vector.x; // last", helpers);
        RC_LOG() << body << report.at("notes");
        RC_ASSERT(!report.at("lines").is_null());
        RC_ASSERT(line_of(report, "// last").at("executions") == 4096);
      },
      rc::detail::TestMetadata{}, trials);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace
}  // namespace cltare
