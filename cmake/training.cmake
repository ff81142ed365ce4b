# The JDK's part of the start-up cache, and the program that it is trained on. See docs/startup.md.

set(TRAINING_FOLDER ${PROJECT_BINARY_DIR}/${VM_FOLDER}/training)
file(GLOB TRAINING_SOURCES CONFIGURE_DEPENDS training/*.java)
add_custom_command(OUTPUT ${TRAINING_FOLDER}/Training.class
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${TRAINING_FOLDER}
    COMMAND ${JDK_HOME}/bin/javac -J-XX:TieredStopAtLevel=1 -Xlint:all -encoding UTF-8 -d ${TRAINING_FOLDER}
        ${TRAINING_SOURCES}
    DEPENDS ${TRAINING_SOURCES})

# A VM that is being debugged may well fail its training. It runs without the files, so the build goes on.
set(JDK_PART ${PROJECT_BINARY_DIR}/${VM_FOLDER}/jdk)
add_custom_command(OUTPUT ${JDK_PART}.archive
    COMMAND ${CMAKE_COMMAND} -E env JAVA_HOME=${JDK_HOME} $<TARGET_FILE:tenure> --prepare || true
    DEPENDS jvm tenure ${TRAINING_FOLDER}/Training.class
    COMMENT "Training the JDK's part of the start-up cache")
add_custom_target(jdk_part ALL DEPENDS ${JDK_PART}.archive)

install(DIRECTORY ${TRAINING_FOLDER} DESTINATION ${VM_FOLDER})
# The files suit only this machine's JDK, so packages leave them out.
install(CODE "
    if(NOT \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" MATCHES _CPack_Packages)
        file(INSTALL \"${JDK_PART}.archive\" \"${JDK_PART}.records\" OPTIONAL
            DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${VM_FOLDER}\")
    endif()")
