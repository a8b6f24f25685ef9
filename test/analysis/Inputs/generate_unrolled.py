"""Prints a program of the kind that other programs generate."""

FUNCTIONS = 8
print("#include <stdio.h>\ndouble K[40 * 400], a[200] = {1, 2, 3};")
for k in range(FUNCTIONS):
    print(f"static double g{k}(const double *p, int n);")
for k in range(FUNCTIONS):
    calls = " + ".join(f"g{(k + step) % FUNCTIONS}(p + {step % 3}, n - {step})" for step in (1, 3, 5))
    print(f"static double g{k}(const double *p, int n) {{ return n <= 0 ? p[0] : {calls}; }}")
print("int main(void) {\n#pragma hpdl independent\nfor (int e = 0; e < 40; e++) {\ndouble s = g0(a + e, 4);")
for k in range(400):
    print(f"K[e * 400 + {k}] += s + e + {k};")
print('}\ndouble sum = 0;\nfor (int k = 0; k < 40 * 400; k++) sum += k % 7 * K[k];\nprintf("%.17g\\n", sum);\n}')
