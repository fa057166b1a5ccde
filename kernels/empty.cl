// Does nothing, so that all of a launch's time is overhead. The engine gives it a new NAME to get past the
// driver's cache.

kernel void NAME(global int* unused) {}
