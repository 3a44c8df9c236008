# CPack reads this as it packs. It keeps out of the source archive all that git does not track; in
# a tree without git, what building and testing leave behind.
if(NOT CPACK_INSTALLED_DIRECTORIES)
  return()
endif()
list(GET CPACK_INSTALLED_DIRECTORIES 0 tree)

function(escape_for_regex variable)
  string(REGEX REPLACE "([][+.*?()^$|\\\\])" "\\\\\\1" escaped "${${variable}}")
  set(${variable} "${escaped}" PARENT_SCOPE)
endfunction()

if(EXISTS "${tree}/.git")
  execute_process(COMMAND git -c core.quotePath=false ls-files --others --directory
                  WORKING_DIRECTORY "${tree}" OUTPUT_VARIABLE strays RESULT_VARIABLE failure
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failure)
    message(FATAL_ERROR "git cannot list the files of ${tree}: ${failure}")
  endif()
  string(REPLACE "\n" ";" strays "${strays}")
else()
  file(GLOB_RECURSE strays RELATIVE "${tree}" "${tree}/CMakeCache.txt")
  list(TRANSFORM strays REPLACE "CMakeCache.txt$" "")
endif()

escape_for_regex(tree)
set(CPACK_IGNORE_FILES "^${tree}/(.*/)?(\\.git|__pycache__|\\.[a-z]+_cache)(/|$)")
foreach(stray IN LISTS strays)
  string(REGEX REPLACE "/$" "" stray "${stray}")
  escape_for_regex(stray)
  list(APPEND CPACK_IGNORE_FILES "^${tree}/${stray}(/|$)")
endforeach()
