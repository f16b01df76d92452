// Makes a HotSpot JVM keep frame pointers and report its code. The option is added to those that
// create the VM, ahead of the user's, since the JVM announces JAVA_TOOL_OPTIONS on standard error.
#pragma once

// Replaces JNI_CreateJavaVM.
int java_create(void **machine, void **environment, void *arguments);
extern void *java_original_create;
