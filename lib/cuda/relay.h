/* Memory on a GPU that both CUDA and OpenCL can use. OpenCL imports only what was
 * made to be exported, and other libraries' arrays seldom are. So they are copied
 * here, on the GPU. */
#pragma once

#include "opencl/shared-memory.h"

/* It starts as zeros. */
typedef struct
{
  /* The same memory for each. @shared is NULL while there is none. */
  PxlSharedMemory *shared;
  gpointer address;
  gsize bytes;
  gint cuda_device;
} PxlCudaRelay;

/* Gives it room for @bytes on the GPU that has @data. FALSE if that is not
 * @device, or if the drivers cannot share memory. */
gboolean pxl_cuda_relay_prepare (
    PxlCudaRelay *relay, PxlDevice *device, gconstpointer data, gsize bytes);

void pxl_cuda_relay_clear (PxlCudaRelay *relay);
