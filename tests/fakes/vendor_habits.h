#pragma once

#include <CL/cl_icd.h>

/// Gives the driver below `layered` the habit that FAULT_HABIT names.
void add_vendor_habit(cl_icd_dispatch& layered);
