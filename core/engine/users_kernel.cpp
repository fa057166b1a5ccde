#include "core/engine/users_kernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/model/text.h"

namespace cltare {
namespace {

constexpr cl_uint argument_count = 6;
constexpr std::string_view signature =
    "kernel void gemm(int m, int n, int k, global const float* a, global const float* b, global float* c)";

/// Lets the file include its neighbours. Drivers don't agree on how to quote a path, so only a plain one.
std::string include_option(const KernelFile& file) {
  const std::string folder = std::filesystem::absolute(file.path).parent_path();
  return folder.find_first_of(" \t\n\"'\\") == std::string::npos ? "-I " + folder : "";
}

/// Drivers compile a copy under a name of their own, which means nothing to the user.
std::string with_users_path(std::string_view log, const std::string& path) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(log, '\n')) {
    std::string& text = lines.emplace_back(line);
    for (const std::string_view mark :
         {"tempfile_", "<kernel>", "<source>", "<stdin>", "input.cl", "CompileSource"}) {
      for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
        const auto end = text.find(':', at);
        if (end == std::string::npos) break;
        const auto begin = text.find_last_of(" =", at) + 1;
        text.replace(begin, end - begin, path);
        at = begin + path.size();
      }
    }
  }
  return join(lines, "\n");
}

}  // namespace

void forget_if_it_includes(Context& context, const KernelFile& file) {
  if (file.source.find("include") != std::string::npos) context.forget({file.source, include_option(file)});
}

LoadedKernel& build_users_kernel(const Caller& caller, Context& context, const KernelFile& file) {
  const ProgramText text{file.source, include_option(file)};
  std::vector<std::string> names;
  try {
    names = context.kernel_names(text);
  } catch (const Failure& failure) {
    Error error = failure.error();
    error.message = with_users_path(error.message, file.path);
    throw Failure(error);
  }

  const auto reject = [&](const std::string& problem) {
    throw Failure({ErrorCode::build_failed,
                   fmt::format("The file {} {}. It needs: {}, with double for f64.", in_quotes(file.path),
                               problem, signature),
                   caller.device().id});
  };
  if (names.empty()) reject("has no kernel");
  if (names.size() > 1 && std::ranges::find(names, "gemm") == names.end()) {
    reject("has several kernels (" + join(names, ", ") + ") and none is named gemm");
  }
  LoadedKernel& kernel = context.kernel(text, names.size() == 1 ? names[0] : "gemm");
  cl_uint count = 0;
  caller.call(CLTARE_CL(clGetKernelInfo), kernel.handle.get(), cl_kernel_info{CL_KERNEL_NUM_ARGS},
              sizeof count, &count, nullptr);
  if (count != argument_count) reject("gives " + kernel.name + " " + format_count(count, "argument"));
  return kernel;
}

}  // namespace cltare
