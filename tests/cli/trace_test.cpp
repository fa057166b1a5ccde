// Tracing a program leaves it as it was, and records what it did.
#include "tests/cli/trace_fixture.h"
#include "tests/support/job_maker.h"

namespace cltare {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Tracing, TheProgramSeesNoDifference) {
  const Ran plain = shell("echo A | behaviour_client introspect 3");
  const Ran traced = trace("behaviour_client introspect 3", "echo A |", "--full");
  EXPECT_THAT(plain.out, AllOf(HasSubstr("profiling -7"), HasSubstr("profiling 0"), HasSubstr("input 65")));
  EXPECT_EQ(traced.out, plain.out);
  EXPECT_EQ(traced.status, 3);
  EXPECT_THAT(traced.err, AllOf(HasSubstr("Where the time went"), HasSubstr("Tracing slowed")));
  EXPECT_EQ(entry("kernels", "nothing")["count"], 5);
  EXPECT_EQ(report["devices"][0]["timer"], "device");
  EXPECT_EQ(report["devices"][0]["id"], shell("cltare devices --json").json()["devices"][0]["id"]);
  EXPECT_TRUE(report["verified"].is_null() && report["first"].is_null() && report["steady"].is_null());
}

TEST_F(Tracing, CommandsCarryTheirBytesAndWorkSizes) {
  ASSERT_EQ(trace("behaviour_client every-transfer").status, 0);
  const Recording run = load_recording(file);
  std::vector<std::string> seen;
  for (const Command& command : run.commands)
    seen.push_back(std::string(word(command.kind)) + " " + std::to_string(command.bytes));
  EXPECT_THAT(seen, testing::ElementsAre("fill 12582912", "write 1000", "read 32", "copy 300", "map 500",
                                         "unmap 500", "map 400", "unmap 0", "map 0", "unmap 300", "write 512",
                                         "copy 700", "kernel 0"));
  EXPECT_EQ(run.name(run.commands.back().name), "nothing");
  EXPECT_EQ(run.work_sizes.at(0), (WorkSize{{6, 4, 2}, {3, 2, 1}}));
  EXPECT_EQ(std::ranges::count(run.commands, 0, &Command::ended_by), 0);
}

TEST_F(Tracing, AWaitForAUserEventIsTheProgramsOwnTime) {
  trace("behaviour_client user-event");  // Fills the driver's cache.
  // A launch that waits long for a core looks like a compile, but not three times in a row.
  for (int attempt = 0; attempt < 3; ++attempt) {
    ASSERT_EQ(trace("behaviour_client user-event").status, 0);
    if (report["total"]["inferred_ns"]["compile"] == 0) break;
  }
  EXPECT_GE(time_in("host") + time_in("compute"), 250'000'000);
  EXPECT_EQ(report["total"]["inferred_ns"]["compile"], 0);
  EXPECT_EQ(time_in("wait"), 0);
}

TEST_F(Tracing, ThreadsContextsAndSubDevices) {
  ASSERT_EQ(trace("behaviour_client threads").status, 0);
  int launches = 0;
  for (const auto& kernel : report["kernels"]) launches += kernel["count"].get<int>();
  EXPECT_EQ(launches, 1000);
  for (const auto& device : report["devices"]) {
    EXPECT_THAT(device["name"].get<std::string>(), HasSubstr("sub-device"));
    EXPECT_EQ(device["total"]["wall_ns"], report["total"]["wall_ns"]);
  }
  EXPECT_LE(load_recording(file).threads.size(), 6) << "a thread that ends passes its slot on";
}

TEST_F(Tracing, ADeathLosesNothing) {
  for (const auto& [signal, status] : {std::pair(0, 7), {9, 137}, {11, 139}}) {
    EXPECT_EQ(trace("behaviour_client die " + std::to_string(signal)).status, status);
    EXPECT_EQ(std::ranges::count_if(load_recording(file).commands, &Command::ended_by), 4);
    EXPECT_EQ(report["complete"], signal == 0);
    EXPECT_EQ(entry("findings", "failure", "id").is_null(), signal == 0);
  }
}

TEST_F(Tracing, CommandsThatNeverRunAreCountedAndHideNoOthers) {
  for (const auto& [is_sudden, note] :
       {std::pair("0", "300 commands had not been seen"), {"1", "1 command had not been seen"}}) {
    trace(std::string("behaviour_client leave-some ") + is_sudden);
    EXPECT_GT(entry("kernels", "spin")["total_ns"], 0);
    EXPECT_THAT(report["notes"].dump(), HasSubstr(note));
  }
}

TEST_F(Tracing, SurvivesAClosedStderrAndIgnoredChildren) {
  EXPECT_EQ(trace("behaviour_client every-transfer", "2>&- env --ignore-signal=CHLD").status, 0);
  EXPECT_EQ(report["complete"], true);
}

TEST_F(Tracing, ASignalReachesAHungProgramAndItsCallIsKept) {
  const Ran ran = shell("cltare trace -o " + file + " behaviour_client hang >" + folder / "out" + " & " +
                        until_it_says("waiting", folder / "out") + "sleep 1; kill $!; wait $!");
  EXPECT_EQ(ran.status, 143);
  report = shell("cltare report --json " + file).json();
  EXPECT_EQ(entry("calls", "clFinish")["count"], 2);
  EXPECT_GT(time_in("wait"), 200'000'000);
}

TEST_F(Tracing, FollowsForksAndScriptsWithTheirOwnLayers) {
  trace("behaviour_client fork");
  EXPECT_EQ(entry("calls", "clRetainDevice")["count"], 2000);
  // The first Python has used OpenCL, and so had its list of layers cut, before it starts the second program.
  write_file(folder / "script.py",
             "import ctypes, subprocess\nctypes.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, "
             "ctypes.byref(ctypes.c_uint()))\nsubprocess.run(['findings_client', 'leak'])");
  trace("sh -c '/usr/bin/python3 " + folder / "script.py" + "; findings_client leak'",
        with_faults("FAULT_NAME=Layered"));
  EXPECT_EQ(entry("kernels", "nothing")["count"], 200);
  EXPECT_EQ(entry("calls", "clGetPlatformIDs")["count"], 3);
  EXPECT_EQ(report["devices"].size(), 1);
  EXPECT_EQ(report["devices"][0]["name"], "Layered");
}

TEST_F(Tracing, WithoutGoodStampsBlockedTimeIsWait) {
  for (const auto& [variables, flags] : {std::pair(with_faults("FAULT_STAMPS=ticks"), ""),
                                         {with_faults("FAULT_STAMPS=refused"), ""},
                                         {"", "--calls-only"}}) {
    trace("findings_client launch-bound 0", variables, flags);
    EXPECT_EQ(report["devices"][0]["timer"], "none");
    EXPECT_EQ(time_in("compute"), 0);
    EXPECT_GT(time_in("wait"), 10 * time_in("sync"));
    EXPECT_EQ(entry("kernels", "spin")["count"], 10);
    EXPECT_TRUE(entry("kernels", "spin")["total_ns"].is_null());
    EXPECT_EQ(entry("findings", "untrusted-timer", "id").is_null(), variables.empty());
  }
}

TEST_F(Tracing, StandsInForALoaderThatIgnoresLayers) {
  std::string loader =
      shell("cat \"$(ldd '" BUILD_FOLDER "/bin/cltare' | sed -n 's/.*libOpenCL.* => \\(.*\\) (0x.*/\\1/p')\"")
          .out;
  for (auto at = loader.find("OPENCL_LAYERS"); at != std::string::npos; at = loader.find("OPENCL_LAYERS"))
    loader[at] = 'X';
  write_file(folder / "old/libOpenCL.so.1", loader);
  const std::string old_first = "LD_LIBRARY_PATH=" + folder / "old";
  for (const std::string program : {"clinfo -l", "sh -c 'clinfo -l'"}) {
    const Ran ran = trace(program, old_first, "--full");
    EXPECT_EQ(ran.out, shell(old_first + " " + program).out);
    EXPECT_THAT(ran.err, AllOf(HasSubstr("clGetPlatformIDs"), Not(HasSubstr("not measured")),
                               Not(HasSubstr("version information"))));
  }
  const std::string chooses_late = "env " + old_first + " sh -c 'findings_client late-flush'";
  // Its loader is seen from outside, so it must live for several looks.
  const Ran missed = trace("env " + old_first + " sh -c 'rough_client steady 400'");
  EXPECT_EQ(missed.status, 125);
  EXPECT_THAT(missed.err, AllOf(HasSubstr(folder / "old"), HasSubstr("--loader")));
  EXPECT_EQ(trace(chooses_late, "", "--loader " + folder / "old/libOpenCL.so.1").status, 0);
  EXPECT_EQ(entry("kernels", "spin")["count"], 1);
}

TEST_F(Tracing, SaysWhyThereIsNothingAndKeepsAnEarlierFile) {
  const std::string earlier = read_file(fixture("format-1"));
  write_file(file, earlier);
  write_file(folder / "text", "words");
  for (const auto& [program, status, cause] :
       {std::tuple<std::string, int, const char*>{"true", 125, "No OpenCL call was recorded"},
        {"no-such-program", 127, "not on the PATH"},
        {folder / "text", 126, "not executable"},
        {"", 2, "Name the program"}}) {
    const Ran ran = shell("cltare trace -o " + file + " -- " + program);
    EXPECT_EQ(ran.status, status);
    EXPECT_THAT(ran.err, HasSubstr(cause));
    EXPECT_EQ(read_file(file), earlier);
  }
}

TEST_F(Tracing, ArgumentsPassUntouchedAndTheFileIsNamedAfterTheProgram) {
  const Ran ran = shell("cd " + folder.path().string() +
                        "; cltare trace --sort name sh -c 'clinfo -l >/dev/null; printf \"<%s>\" \"$@\"' - "
                        "--json '' '[a,b]' -- -o");
  EXPECT_EQ(ran.out, "<--json><><[a,b]><--><-o>");
  EXPECT_THAT(ran.err, testing::ContainsRegex("  clGetDeviceIDs.*  clGetPlatformIDs"));
  const Ran saved = shell("cltare report --sort name " + folder / "sh.cltare");
  EXPECT_EQ(saved.status, 0);
  EXPECT_THAT(ran.err, HasSubstr(saved.out));
}

TEST_F(Tracing, Clinfo) {
  // PoCL reports the memory that is free, unless it has a limit.
  EXPECT_EQ(trace("clinfo", "POCL_MEMORY_LIMIT=1").out, shell("POCL_MEMORY_LIMIT=1 clinfo").out);
  EXPECT_THAT(report["headline"].get<std::string>(), testing::StartsWith("No kernel ran"));
  EXPECT_TRUE(entry("findings", "failed-call", "id").is_null()) << report["findings"];
}

TEST_F(Tracing, Clpeak) {
  SKIP_WITHOUT(clpeak);
  EXPECT_THAT(trace("clpeak --kernel-latency").out, HasSubstr("Kernel launch latency"));
  EXPECT_GT(report["kernels"][0]["count"], 10'000);
  EXPECT_EQ(report["counts"]["lost"], 0);
  EXPECT_EQ(report["devices"][0]["timer"], "device");
}

TEST_F(Tracing, Clblast) {
  EXPECT_EQ(trace("clblast_client").out, "6\n");
  EXPECT_THAT(report["kernels"][0]["name"].get<std::string>(), HasSubstr("Xscal"));
}

TEST_F(Tracing, Pyopencl) {
  SKIP_WITHOUT(pyopencl);
  write_file(folder / "script.py", R"(
import numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()))
values = pyopencl.array.to_device(queue, numpy.arange(100, dtype=numpy.float32))
print((values + values).get().sum())
)");
  EXPECT_EQ(trace("/usr/bin/python3 " + folder / "script.py").out, "9900.0\n");
  EXPECT_GT(report["kernels"][0]["total_ns"], 0);
  EXPECT_GT(time_in("upload"), 0);
}

}  // namespace
}  // namespace cltare
