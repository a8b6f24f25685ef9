#pragma GCC system_header
// This is a lie: it reads the 64 bytes at the address. So hpdlc fetches nothing for it.
__attribute__((const)) long peek(long address);
