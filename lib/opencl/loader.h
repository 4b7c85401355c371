/* OpenCL's functions. The loader that has them is opened when it is first
 * needed, so the library links no OpenCL, and runs on the CPU where there is
 * none. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

/* clang-format off */
#define PXL_CL_FUNCTIONS(EACH) \
  EACH (clBuildProgram) \
  EACH (clCreateBuffer) \
  EACH (clCreateCommandQueue) \
  EACH (clCreateContext) \
  EACH (clCreateKernel) \
  EACH (clCreateProgramWithSource) \
  EACH (clCreateSubBuffer) \
  EACH (clCreateUserEvent) \
  EACH (clEnqueueCopyBuffer) \
  EACH (clEnqueueFillBuffer) \
  EACH (clEnqueueMapBuffer) \
  EACH (clEnqueueNDRangeKernel) \
  EACH (clEnqueueReadBuffer) \
  EACH (clEnqueueUnmapMemObject) \
  EACH (clEnqueueWriteBuffer) \
  EACH (clFinish) \
  EACH (clFlush) \
  EACH (clGetDeviceIDs) \
  EACH (clGetDeviceInfo) \
  EACH (clGetEventInfo) \
  EACH (clGetExtensionFunctionAddressForPlatform) \
  EACH (clGetKernelWorkGroupInfo) \
  EACH (clGetPlatformIDs) \
  EACH (clGetProgramBuildInfo) \
  EACH (clReleaseCommandQueue) \
  EACH (clReleaseContext) \
  EACH (clReleaseEvent) \
  EACH (clReleaseKernel) \
  EACH (clReleaseMemObject) \
  EACH (clReleaseProgram) \
  EACH (clRetainContext) \
  EACH (clRetainEvent) \
  EACH (clSetKernelArg) \
  EACH (clSetUserEventStatus) \
  EACH (clWaitForEvents)
/* clang-format on */

#define PXL_CL_POINTER(name) __typeof__ (name) *name;

typedef struct
{
  PXL_CL_FUNCTIONS (PXL_CL_POINTER)
  /* NULL in a loader from before OpenCL 3.0. */
  cl_mem (*clCreateBufferWithProperties) (
      cl_context, const cl_ulong *, cl_mem_flags, size_t, void *, cl_int *);
} PxlClFunctions;

/* It is filled once pxl_cl_is_usable() has been TRUE. */
extern PxlClFunctions pxl_cl;

/* Opens the loader. Without one, the error is PXL_ERROR_NOT_FOUND. It also
 * fails in the child of a process that has used OpenCL, where any call may
 * hang. */
gboolean pxl_cl_is_usable (GError **error);
