// The names of FFTW's functions and their wrappers, in the precision that PREFIX gives.
#pragma once

#define JOIN_TOKENS(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_TOKENS(a, b, c)
#define FFTW(name) JOIN(, PREFIX, name)
#define ORIGINAL(name) JOIN(__real_, PREFIX, name)
#define WRAPPER(name) JOIN(__wrap_, PREFIX, name)
