/* An OpenCL layer that counts calls and objects, makes calls fail, and lets
 * devices pose as others. Load it with OPENCL_LAYERS, and reach its state
 * through the symbol "layer". */
#pragma once

#include <glib.h>

#define MAX_POSES 2

typedef enum
{
  MEMORY_AS_IT_IS,
  MEMORY_UNIFIED,
  MEMORY_DISCRETE,
  /* Discrete, with NVIDIA as the vendor. */
  MEMORY_NVIDIA,
} PosedMemory;

/* What a device claims to be. Where a field is zero it stays as it is. */
typedef struct
{
  const gchar *name;
  gboolean is_gpu;
  PosedMemory memory;
  const gchar *version, *c_version;
  /* It has the embedded profile, with these extensions. */
  const gchar *embedded_extensions;
  guint local_bytes;
  gboolean has_no_compiler, has_no_doubles, cannot_be_opened, cannot_build;
} Pose;

/* PoCL has unified memory. In this pose frames are uploaded to it instead. */
#define USUAL_POSE ((Pose){ .memory = MEMORY_NVIDIA })

typedef struct
{
  GMutex lock;
  /* The name of each call so far. */
  GPtrArray *calls;
  /* Objects made or retained, less those released. */
  gint n_objects;
  gsize bytes_read, bytes_written, bytes_copied;
  /* Of any kernel. */
  gsize most_local_bytes;
  /* How often a kernel or a copy was given a buffer that was mapped for
   * writing, which OpenCL forbids. */
  gint n_uses_while_mapped;

  /* For the first and the second device of a platform. */
  Pose poses[MAX_POSES];

  /* If set, the next kernel or write waits for this cl_event as well. */
  gpointer kernel_gate, write_gate;
  /* If set, creating a larger buffer fails as it does past a device's limit. */
  gsize max_buffer_bytes;

  /* The call with this name fails when the countdown reaches 0: at once, or
   * with @late by not running and completing its event with an error. */
  const gchar *victim;
  gint countdown;
  gboolean late, fired;
  gboolean break_builds;
  /* See build-cache.h. */
  gboolean reuses_builds;
} Layer;
