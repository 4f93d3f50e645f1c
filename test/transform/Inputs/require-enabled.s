# Appended to a program's assembly, this makes it fail if its fast paths were never turned on.
	.text
require_enabled:
	cmpb	$0, instr.enabled(%rip)
	jne	1f
	ud2
1:	retq
	.section	.fini_array,"aw"
	.p2align	3
	.quad	require_enabled
