// Goes before every built-in kernel. The engine defines REAL as float or double.
//
// Each multiply computes the part of C that starts at (first_row, first_column). These are arguments
// because a global offset makes PoCL compile the kernel again.

#ifdef USES_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE(a, b) a##b
#define WITH_WIDTH(name, width) PASTE(name, width)

typedef REAL real;
typedef WITH_WIDTH(REAL, 4) real4;
