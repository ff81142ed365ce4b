<project default="run">
  <target name="run">
    <echo>Ant runs on ${java.vm.name}</echo>
    <mkdir dir="classes"/>
    <javac srcdir="src/main/java" destdir="classes" includeantruntime="false"/>
    <jar destfile="primes.jar" basedir="classes">
      <manifest><attribute name="Main-Class" value="Primes"/></manifest>
    </jar>
    <java jar="primes.jar" fork="true" failonerror="true"/>
  </target>
</project>
