// A cluster of stars under its own gravity, by direct summation and leapfrog steps.
//
//   hpdlc++ -O2 nbody.cpp -o nbody
//   mpirun -np 2 ./nbody [STARS STEPS]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

struct Vec3 {
  double x = 0, y = 0, z = 0;

  Vec3 &operator+=(const Vec3 &other) {
    x += other.x;
    y += other.y;
    z += other.z;
    return *this;
  }
  Vec3 operator-(const Vec3 &other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vec3 operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  double squared() const { return x * x + y * y + z * z; }
};

struct Star {
  Vec3 position, velocity;
  double mass = 0;
};

// Close encounters are softened, so that a fixed time step is enough.
static double distance(const Star &a, const Star &b) {
  return std::sqrt((a.position - b.position).squared() + 0.01);
}

static void drift(std::vector<Star> &stars, double time) {
#pragma hpdl independent
  for (Star &star : stars) star.position += star.velocity * time;
}

static void kick(std::vector<Star> &stars, double time) {
#pragma hpdl independent
  for (Star &star : stars) {
    Vec3 acceleration;
    for (const Star &other : stars) {
      const double r = distance(star, other);
      acceleration += (other.position - star.position) * (other.mass / (r * r * r));
    }
    star.velocity += acceleration * time;
  }
}

static double energy(const std::vector<Star> &stars) {
  double total = 0;
#pragma hpdl independent
  for (std::size_t i = 0; i < stars.size(); i++) {
    double potential = 0;
    for (std::size_t j = 0; j < stars.size(); j++)
      if (j != i) potential -= stars[j].mass / distance(stars[i], stars[j]);
    total += 0.5 * stars[i].mass * (stars[i].velocity.squared() + potential);
  }
  return total;
}

int main(int argc, char **argv) {
  const int count = argc > 1 ? std::atoi(argv[1]) : 3000, steps = argc > 2 ? std::atoi(argv[2]) : 50;
  if (count < 1 || steps < 0) {
    std::fprintf(stderr, "usage: nbody [STARS STEPS], with at least one star\n");
    return 2;
  }
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::vector<Star> stars(count);
  for (Star &star : stars) {
    star.position = {normal(random), normal(random), 0.2 * normal(random)};
    star.velocity = Vec3{-star.position.y, star.position.x, 0} * 0.3;
    star.mass = 1.0 / count;
  }

  std::printf("energy at the start %.8f\n", energy(stars));
  const double timeStep = 0.01;
  for (int step = 0; step < steps; step++) {
    drift(stars, timeStep / 2);
    kick(stars, timeStep);
    drift(stars, timeStep / 2);
  }
  std::printf("energy at the end   %.8f\n", energy(stars));
  const Vec3 last = stars.back().position;
  std::printf("the last star is at (%.12f, %.12f, %.12f)\n", last.x, last.y, last.z);
}
