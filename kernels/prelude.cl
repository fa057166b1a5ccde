// Goes before every built-in kernel. The engine defines REAL as float or double.
//
// A multiply may run as several launches. Where each begins is an argument, such as `first_row`, because a
// global offset makes PoCL compile the kernel again.

#ifdef USES_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE(a, b) a##b
#define WITH_WIDTH(name, width) PASTE(name, width)
#define UNROLLED _Pragma("unroll")

// Which multiply of a batch an item works on. Their matrices lie one after the other.
#ifdef BATCHED
#define MATRIX get_group_id(2)
#else
#define MATRIX ((size_t)0)
#endif

typedef REAL real;
