AC_INIT([app], [1])
AC_PROG_CC
AC_RUN_IFELSE([AC_LANG_PROGRAM([], [])], [], [AC_MSG_ERROR([cannot run programs])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
