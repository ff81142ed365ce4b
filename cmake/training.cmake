# The JDK's part of the start-up cache, and the program that it is trained on. See docs/startup.md.

set(TRAINING_FOLDER ${PROJECT_BINARY_DIR}/${VM_FOLDER}/training)
add_java_classes(training ${TRAINING_FOLDER} Training)

# An update of the JDK can give its files older times than the part has, so each build compares their state instead.
set(JDK_STATE ${PROJECT_BINARY_DIR}/jdk.state)
add_custom_target(jdk_state BYPRODUCTS ${JDK_STATE}
    COMMAND ${CMAKE_COMMAND} -E env JAVA_HOME=${JDK_HOME} ${PROJECT_SOURCE_DIR}/scripts/note-jdk-state ${JDK_STATE}
    COMMENT "Looking for a change of the JDK")

# A VM that is being debugged may well fail its training. It runs without the files, so the build goes on.
set(JDK_PART ${PROJECT_BINARY_DIR}/${VM_FOLDER}/jdk${JDK_RELEASE})
add_custom_command(OUTPUT ${JDK_PART}.archive
    COMMAND sh -c [[JAVA_HOME="$0" "$1" --prepare || true]] ${JDK_HOME} $<TARGET_FILE:tenure>
    DEPENDS jvm tenure ${TRAINING_FOLDER}/Training.class ${JDK_STATE}
    VERBATIM
    COMMENT "Training the JDK's part of the start-up cache")
if(CMAKE_CROSSCOMPILING)
    add_custom_target(training ALL DEPENDS ${TRAINING_FOLDER}/Training.class)
else()
    add_custom_target(jdk_part ALL DEPENDS ${JDK_PART}.archive)
endif()

# The part and the shared overlay suit only this machine's JDK, so packages leave them out.
cmake_path(GET SHARED_OVERLAY PARENT_PATH OVERLAY_FOLDER)
install(CODE "
    if(NOT \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" MATCHES _CPack_Packages)
        file(INSTALL \"${JDK_PART}.archive\" \"${JDK_PART}.records\" OPTIONAL
            DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${VM_FOLDER}\")
        file(INSTALL \"${PROJECT_BINARY_DIR}/${SHARED_OVERLAY}\" OPTIONAL USE_SOURCE_PERMISSIONS MESSAGE_NEVER
            DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${OVERLAY_FOLDER}\")
    endif()")
