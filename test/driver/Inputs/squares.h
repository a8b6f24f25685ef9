#define COUNT 1000
long sum_of_squares(void);
