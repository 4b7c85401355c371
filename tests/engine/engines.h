/* Opens the engines that the suites in this folder test. */
#pragma once

#include "core/engine.h"
#include "naive.h"

/* @set is an instruction set, or NULL for OpenCL. Returns NULL, with the test
 * skipped, if there is no OpenCL device. */
PxlEngine *open_engine (const gchar *set, guint group_size);

/* A property's value, from its nicknames in their order. */
gint index_of (const gchar *const *names, const gchar *name);

PxlSettings settings_for (const Choices *choices);

/* Adds @test as @prefix/@name. */
void add_test (const gchar *prefix, const gchar *name, gconstpointer data,
    GTestDataFunc test);

/* Calls @add_suite for each instruction set, and with a NULL set for OpenCL. */
void add_for_engines (
    void (*add_suite) (const gchar *prefix, const gchar *set));

#ifdef HAVE_OPENCL
#include "opencl/device.h"

/* The device of those engines, borrowed. It is kept for the process, so that
 * tests share its programs. NULL as above. */
PxlDevice *get_device (void);
#endif
