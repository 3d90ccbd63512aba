// X11 and windows.h define these words as macros. The headers that users include hide them, and
// restore_macros.inc brings them back.
#pragma push_macro("Status")
#pragma push_macro("Success")
#pragma push_macro("Complex")
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("far")
#pragma push_macro("near")
#undef Status
#undef Success
#undef Complex
#undef min
#undef max
#undef far
#undef near
