/* Sends images through an engine, in any layout, and checks its lists against
 * the reference. */
#pragma once

#include "engines.h"

#define N_FORMATS 15
extern const PxlFormat formats[N_FORMATS];

#define GRAY8 (&formats[0])
#define RGB (&formats[1])
#define GRAY16 (&formats[2])
#define BITS (&formats[3])

/* An engine and what the reference needs to follow it. */
typedef struct
{
  PxlEngine *engine;
  const PxlFormat *format;
  GRand *rand;
  Choices choices;
  const Image *reference, *mask;
  NaiveStream naive;
  gboolean draw_cap;
  /* Where the choices have taps, those are its. */
  PxlFilter filter;
  GPtrArray *kept_jobs;
} Rig;

/* FALSE: the test is skipped. */
gboolean open_rig (Rig *rig, const gchar *set, guint group_size, guint seed);
void clear_rig (Rig *rig);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, clear_rig)

/* Each @index has its own, the same at any effort, so that all runs share their
 * builds. */
void draw_format_and_rule (Rig *rig, guint index);

Image *image_for (const PxlFormat *format, guint width, guint height);

PxlJob *submit_image (Rig *rig, const Image *image);
Answer read_job (PxlJob *job);

/* Returns the threshold used. */
gint check_image (Rig *rig, const Image *image);

#define DRAW(low, high) ((guint) g_rand_int_range (rig.rand, low, (high) + 1))
