#include "picture.h"

#include <cairo/cairo.h>
#include <math.h>
#include <stdio.h>

enum { LEFT = 84, TOP = 60, WIDTH = 1000, HEIGHT = 502, RIGHT = 136, BOTTOM = 70 };
enum { PAPER = 0xffffff, INK = 0x22262e, NIGHT = 0x0b0e17, NOISE = 0x8090b0 };

// From -HIGHEST_MODE up.
static const unsigned colours[2 * HIGHEST_MODE + 1] = {0x8c6d4f, 0x2a9d8f, 0xb8336a, 0xf783e0, 0xa98bff,
                                                       0xb5e2fa, 0xd0d0d0, 0xff5a4d, 0xffa630, 0xf9ee5a,
                                                       0x4fe08a, 0x3fbcff, 0x3a66e0};

static void use_colour(cairo_t *pen, unsigned colour, double opacity) {
  cairo_set_source_rgba(pen, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0,
                        opacity);
}

static void box(cairo_t *pen, double x, double y, double width, double height) {
  cairo_rectangle(pen, x, y, width, height);
  cairo_fill(pen);
}

// `align` is the share of the text that lies left of x.
static void label(cairo_t *pen, double x, double y, double align, const char *text) {
  cairo_text_extents_t extents;
  cairo_text_extents(pen, text, &extents);
  cairo_move_to(pen, x - align * extents.x_advance, y);
  cairo_show_text(pen, text);
}

static void number(cairo_t *pen, double x, double y, double align, const char *format, double value) {
  char text[32];
  snprintf(text, sizeof text, format, value);
  label(pen, x, y, align, text);
}

// Each column of pixels shows the strongest of its windows.
static void draw_points(cairo_t *pen, int windows, struct point spectrum[][BINS]) {
  use_colour(pen, NIGHT, 1);
  box(pen, LEFT, TOP, WIDTH, HEIGHT);
  for (long x = 0; x < WIDTH; x++)
    for (int f = 0; f < BINS; f++) {
      struct point point = spectrum[x * windows / WIDTH][f];
      for (long w = x * windows / WIDTH; w < (x + 1) * windows / WIDTH; w++)
        if (spectrum[w][f].level > point.level) point = spectrum[w][f];
      if (point.mode == NO_MODE)
        use_colour(pen, NOISE, fmin(point.level / 70.0, 0.4));
      else
        use_colour(pen, colours[point.mode + HIGHEST_MODE], fmin(point.level / 70.0, 1));
      box(pen, LEFT + x, TOP + HEIGHT - (f + 1.0) * HEIGHT / BINS, 1, (double)HEIGHT / BINS);
    }
}

static void draw_axes(cairo_t *pen, double milliseconds) {
  use_colour(pen, INK, 1);
  double step = pow(10, floor(log10(milliseconds / 2)));
  if (milliseconds / step > 12) step *= 2;
  for (int k = 0; k * step <= milliseconds; k++) {
    double x = LEFT + round(k * step / milliseconds * (WIDTH - 1));
    box(pen, x, TOP + HEIGHT, 1, 6);
    number(pen, x, TOP + HEIGHT + 24, 0.5, "%g", k * step);
  }
  for (int f = 0; f < BINS; f += 50) {
    double y = TOP + HEIGHT - round((f + 0.5) * HEIGHT / BINS);
    box(pen, LEFT - 6, y, 6, 1);
    number(pen, LEFT - 11, y + 6, 1, "%g", f);
  }
  label(pen, LEFT + WIDTH / 2.0, TOP + HEIGHT + 53, 0.5, "Time (ms)");
  cairo_save(pen);
  cairo_rotate(pen, -M_PI / 2);
  label(pen, -(TOP + HEIGHT / 2.0), LEFT - 54, 0.5, "Frequency (kHz)");
  cairo_restore(pen);
}

static void draw_legend(cairo_t *pen) {
  const double x = LEFT + WIDTH + 24, row = (HEIGHT - 34) / (2 * HIGHEST_MODE + 1.0);
  label(pen, x, TOP + 14, 0, "Mode n");
  for (int n = HIGHEST_MODE; n >= -HIGHEST_MODE; n--) {
    double y = TOP + 34 + (HIGHEST_MODE - n) * row;
    use_colour(pen, colours[n + HIGHEST_MODE], 1);
    box(pen, x, y + 2, 30, row - 2);
    use_colour(pen, INK, 1);
    number(pen, x + 64, y + row / 2 + 7, 1, n < 0 ? "\u2212%g" : "%g", fabs(1.0 * n));
  }
}

int draw_spectrum(const char *path, int windows, struct point spectrum[][BINS]) {
  cairo_surface_t *image =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, LEFT + WIDTH + RIGHT, TOP + HEIGHT + BOTTOM);
  cairo_t *pen = cairo_create(image);
  use_colour(pen, PAPER, 1);
  cairo_paint(pen);
  draw_points(pen, windows, spectrum);
  cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(pen, 16);
  draw_axes(pen, windows / 2.0);
  draw_legend(pen);
  cairo_set_font_size(pen, 21);
  label(pen, LEFT, TOP - 20, 0, "Toroidal mode numbers from twelve magnetic pick-up coils");
  int done = cairo_surface_write_to_png(image, path) == CAIRO_STATUS_SUCCESS;
  cairo_destroy(pen);
  cairo_surface_destroy(image);
  return done;
}
