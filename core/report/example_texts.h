// The code that shows each remedy, as a change in C and in Python. Lines are short, to fit the window's side
// panel.
#pragma once

#include <string_view>

namespace cltare::example_texts {

/// Each begins with a line break.
struct CodeChange {
  std::string_view in_c;
  std::string_view in_python;  ///< Empty for a change to a kernel.
};

// clang-format off
constexpr CodeChange wait_once{R"(
 for (i = 0; i < n; i++) {
   clEnqueueNDRangeKernel(q, k, …);
-  clFinish(q);
 }
+clFinish(q);)",
R"(
 for i in range(n):
     step(queue, size, None, data)
-    queue.finish()
+queue.finish())"};

constexpr CodeChange no_sleep{R"(
 clEnqueueNDRangeKernel(q, k, …);
-usleep(20000);
+clFinish(q);)",
R"(
 step(queue, size, None, data)
-time.sleep(0.02)
+queue.finish())"};

constexpr CodeChange overlap{R"(
 clEnqueueNDRangeKernel(q, k, …);
-clFinish(q);
+clFlush(q);
 prepare_next_batch();
+clFinish(q);)",
R"(
 step(queue, size, None, data)
-queue.finish()
+queue.flush()
 prepare_next_batch()
+queue.finish())"};

constexpr CodeChange one_kernel{R"(
-clEnqueueNDRangeKernel(q, scale, …);
-clEnqueueNDRangeKernel(q, add, …);
+clEnqueueNDRangeKernel(q, both, …);)",
R"(
+axpy = ElementwiseKernel(context,
+    "float *x, float *y, float a",
+    "y[i] += a * x[i]")
 for i in range(n):
-    y = y + a * x
+    axpy(x, y, a))"};

constexpr CodeChange on_device{R"(
-for (i = 0; i < n; i++)
-  x[i] = f(x[i]);
+clEnqueueNDRangeKernel(q, f, …);)",
R"(
-total = x.get().sum()
+total = cl.array.sum(x))"};

constexpr CodeChange one_write{R"(
-for (r = 0; r < rows; r++)
-  clEnqueueWriteBuffer(q, b, …, row);
+clEnqueueWriteBuffer(q, b, …, all);)",
R"(
-for r in range(rows):
-    on_device[r].set(image[r])
+on_device.set(image))"};

constexpr CodeChange one_read{R"(
-for (r = 0; r < rows; r++)
-  clEnqueueReadBuffer(q, b, …, row);
+clEnqueueReadBuffer(q, b, …, all);)",
R"(
+values = x.get()
 for i in range(n):
-    use(x[i].get())
+    use(values[i]))"};

constexpr CodeChange read_seldom{R"(
 clEnqueueNDRangeKernel(q, k, …);
-clEnqueueReadBuffer(q, …, &error);
+if (i % 20 == 19)
+  clEnqueueReadBuffer(q, …, &error);
 if (error < limit) break;)",
R"(
 step(queue, size, None, data)
-if error.get() < limit:
+if i % 20 == 19 and error.get() < limit:
     break)"};

constexpr CodeChange as_argument{R"(
-clEnqueueWriteBuffer(q, b, …, &t);
+clSetKernelArg(k, 1, sizeof t, &t);
 clEnqueueNDRangeKernel(q, k, …);)",
R"(
-cl.enqueue_copy(queue, t_buffer, t)
-step(queue, size, None, t_buffer)
+step(queue, size, None, np.float32(t)))"};

constexpr CodeChange upload_once{R"(
+clEnqueueWriteBuffer(q, weights, …);
 for (i = 0; i < n; i++) {
-  clEnqueueWriteBuffer(q, weights, …);
   clEnqueueNDRangeKernel(q, k, …);
 })",
R"(
+w = cl.array.to_device(queue, weights)
 for i in range(n):
-    w = cl.array.to_device(queue, weights)
     step(queue, size, None, w.data))"};

constexpr CodeChange stay_on_device{R"(
 clEnqueueNDRangeKernel(q, first, …);
-clEnqueueReadBuffer(q, b, …, host);
-clEnqueueWriteBuffer(q, b, …, host);
 clEnqueueNDRangeKernel(q, second, …);)",
R"(
 first(queue, size, None, x.data)
-x = cl.array.to_device(queue, x.get())
 second(queue, size, None, x.data))"};

constexpr CodeChange map{R"(
-fill(host);
-clEnqueueWriteBuffer(q, b, …, host);
+p = clEnqueueMapBuffer(q, b, …);
+fill(p);
+clEnqueueUnmapMemObject(q, b, p, …);)",
R"(
-fill(host)
-x.set(host)
+mapped = x.map_to_host()
+fill(mapped)
+mapped.base.release())"};

constexpr CodeChange pin{R"(
-host = malloc(size);
+pin = clCreateBuffer(context,
+    CL_MEM_ALLOC_HOST_PTR, size, …);
+host = clEnqueueMapBuffer(q, pin, …);
 clEnqueueWriteBuffer(q, b, …, host);)",
R"(
-host = np.empty(n, np.float32)
+pin = cl.Buffer(context,
+    cl.mem_flags.ALLOC_HOST_PTR, 4 * n)
+host, _ = cl.enqueue_map_buffer(
+    queue, pin, flags, 0, n, np.float32)
 x.set(host))"};

constexpr CodeChange fewer_transfers{R"(
 for (i = 0; i < n; i++) {
   clEnqueueNDRangeKernel(q, k, …);
-  clEnqueueReadBuffer(q, b, …);
 }
+clEnqueueReadBuffer(q, b, …);)",
R"(
 for i in range(n):
     step(queue, size, None, x.data)
-    result = x.get()
+result = x.get())"};

constexpr CodeChange no_markers{R"(
-clEnqueueMarkerWithWaitList(q, …);
 clEnqueueNDRangeKernel(q, k, …);)",
R"(
-cl.enqueue_marker(queue)
 step(queue, size, None, data))"};

constexpr CodeChange one_launch{R"(
-for (r = 0; r < rows; r++)
-  launch(row_kernel, columns);
+launch(all_kernel, rows * columns);)",
R"(
-for r in range(rows):
-    step(queue, (columns,), None, x[r])
+step(queue, (rows, columns), None, x))"};

constexpr CodeChange buffer_once{R"(
+b = clCreateBuffer(context, …);
 for (i = 0; i < n; i++) {
-  b = clCreateBuffer(context, …);
   clEnqueueNDRangeKernel(q, k, …);
-  clReleaseMemObject(b);
 })",
R"(
-x = cl.array.zeros(queue, n, float32)
+pool = cl.tools.MemoryPool(
+    cl.tools.ImmediateAllocator(queue))
+x = cl.array.zeros(queue, n, float32,
+                   allocator=pool))"};

constexpr CodeChange build_once{R"(
+clBuildProgram(program, …);
 for (i = 0; i < n; i++) {
-  clBuildProgram(program, …);
   clEnqueueNDRangeKernel(q, k, …);
 })",
R"(
+step = cl.Program(ctx, text).build().step
 for i in range(n):
-    step = cl.Program(ctx, text).build().step
     step(queue, size, None, data))"};

constexpr CodeChange binary{R"(
-p = clCreateProgramWithSource(…);
+p = saved ? clCreateProgramWithBinary(…)
+          : clCreateProgramWithSource(…);
 clBuildProgram(p, …);
+if (!saved) save_binary(p);)",
R"(
-p = cl.Program(ctx, text).build()
+p = (cl.Program(ctx, [device], [saved])
+     if saved else cl.Program(ctx, text))
+p.build()
+save(p.binaries[0]))"};

constexpr CodeChange kernel_once{R"(
+k = clCreateKernel(program, "step", …);
 for (i = 0; i < n; i++) {
-  k = clCreateKernel(program, "step", …);
   clEnqueueNDRangeKernel(q, k, …);
 })",
R"(
+step = program.step
 for i in range(n):
-    program.step(queue, size, None, data)
+    step(queue, size, None, data))"};

constexpr CodeChange optimise{R"(
 clBuildProgram(program, 0, NULL,
-    "-cl-opt-disable", NULL, NULL);
+    "", NULL, NULL);)",
R"(
-program.build("-cl-opt-disable")
+program.build())"};

constexpr CodeChange unroll{R"(
 float sums[16];  // In the kernel.
-for (int j = 0; j < count; j++)
+#pragma unroll
+for (int j = 0; j < 16; j++)
   sums[j] += x[j];)"};

constexpr CodeChange pad{R"(
-size_t global = n;
+size_t global = (n + 63) / 64 * 64;
+// In the kernel:
+if (get_global_id(0) >= n) return;)",
R"(
-size = (n,)
+size = ((n + 63) // 64 * 64,)
+# In the kernel:
+# if (get_global_id(0) >= n) return;)"};

constexpr CodeChange larger_groups{R"(
-size_t global = n, local = 1;
+size_t local = 64;
+size_t global = (n + 63) / 64 * 64;)",
R"(
-step(queue, (n,), (1,), data)
+padded = (n + 63) // 64 * 64
+step(queue, (padded,), (64,), data))"};

constexpr CodeChange more_groups{R"(
-size_t global = 256;  // Each loops.
+size_t global = n;  // One element each.)",
R"(
-step(queue, (256,), (256,), data)
+step(queue, (n,), (256,), data))"};

constexpr CodeChange clock{R"(
+t0 = now();
 run_all_steps(&last);
-seconds = end(last) - start(last);
+clFinish(q);
+seconds = now() - t0;)",
R"(
+t0 = time.perf_counter()
 last = run_all_steps()
-ns = last.profile.end - last.profile.start
+queue.finish()
+seconds = time.perf_counter() - t0)"};

constexpr CodeChange flush{R"(
 clEnqueueNDRangeKernel(q, k, …);
+clFlush(q);
 other_work();)",
R"(
 step(queue, size, None, data)
+queue.flush()
 other_work())"};

constexpr CodeChange both_devices{R"(
 clEnqueueNDRangeKernel(gpu, k, …);
-clFinish(gpu);
+clFlush(gpu);
 clEnqueueNDRangeKernel(cpu, k, …);
 clFinish(cpu);
+clFinish(gpu);)",
R"(
 step(gpu, size, None, first)
-gpu.finish()
+gpu.flush()
 step(cpu, size, None, second)
 cpu.finish()
+gpu.finish())"};

constexpr CodeChange no_polling{R"(
-do clGetEventInfo(done, …, &status);
-while (status != CL_COMPLETE);
+clWaitForEvents(1, &done);)",
R"(
-while done.command_execution_status:
-    pass
+done.wait())"};

constexpr CodeChange no_denormals{R"(
 clBuildProgram(program, 0, NULL,
-    "", NULL, NULL);
+    "-cl-denorms-are-zero", NULL, NULL);)",
R"(
-program.build()
+program.build("-cl-denorms-are-zero"))"};

// clang-format on

}  // namespace cltare::example_texts
