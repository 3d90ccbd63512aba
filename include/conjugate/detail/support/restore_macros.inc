// It undoes hide_macros.inc.
#pragma pop_macro("Status")
#pragma pop_macro("Success")
#pragma pop_macro("Complex")
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("near")
#pragma pop_macro("far")
