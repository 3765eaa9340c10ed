import org.gradle.api.Plugin
import org.gradle.api.Project
import org.jetbrains.kotlin.gradle.dsl.JvmTarget

/**
 * Stands in for Google's Android plugin, which needs the Android SDK and Google's repository. It has the same task
 * names and output folders for debug variants, and little else.
 */
class MiniAndroidPlugin implements Plugin<Project> {
    void apply(Project project) {
        project.pluginManager.apply('org.jetbrains.kotlin.jvm')
        def android = project.extensions.create('android', Android, project)

        // The dexer reads Java 8 class files, without invokedynamic.
        project.java.sourceCompatibility = project.java.targetCompatibility = '1.8'
        project.kotlin.compilerOptions.jvmTarget = JvmTarget.JVM_1_8
        project.kotlin.compilerOptions.freeCompilerArgs.addAll('-Xlambdas=class', '-Xsam-conversions=class')

        def androidTest = project.sourceSets.create('androidTest')
        project.configurations.create('dexer')
        project.dependencies.with {
            add('dexer', 'com.jakewharton.android.repackaged:dalvik-dx:16.0.1')
            add('compileOnly', 'com.google.android:android:4.1.1.4') { transitive = false }
            add('androidTestCompileOnly', project.sourceSets.main.output)
        }

        project.afterEvaluate {
            android.flavors().each { flavor ->
                def variant = (flavor.name + 'Debug').uncapitalize()
                def id = android.defaultConfig.applicationId + flavor.applicationIdSuffix
                def folder = flavor.name ? "${flavor.name}/debug" : 'debug'
                addApk(project, project.sourceSets.main, variant, folder, id, null)
                addApk(project, androidTest, variant + 'AndroidTest', "androidTest/$folder", id + '.test', id)
            }
        }
    }

    static void addApk(Project project, sources, String name, String folder, String id, String testedId) {
        def android = project.android
        def config = android.defaultConfig
        def task = name.capitalize()
        def apk = project.tasks.register("package$task", PackageApk) {
            it.variant = name
            it.applicationId = id
            it.aaptOptions = [
                '--min-sdk-version', "$config.minSdk", '--target-sdk-version', "$config.targetSdk",
                '--version-code', "$config.versionCode", '--version-name', config.versionName,
            ]*.toString()
            it.manifest = testedId
                ? testManifest(id, testedId, config.testInstrumentationRunner)
                : project.file('src/main/AndroidManifest.xml').getText('UTF-8')
                    .replace('<manifest ', "<manifest package=\"$android.namespace\" ")
            it.classes.from(sources.output.classesDirs)
            it.resources.from("src/$sources.name/res")
            it.dexer.from(project.configurations.dexer)
            it.keystore = project.rootProject.file('.gradle/debug.keystore')
            it.fileName = "$project.name-${folder.replace('/', '-')}.apk".toString()
            it.folder = project.layout.buildDirectory.dir("outputs/apk/$folder")
        }
        project.tasks.register("assemble$task") { it.dependsOn(apk) }
        project.tasks.register("install$task") {
            it.dependsOn(apk)
            it.doLast { apk.get().with { run('adb', 'install', '-r', '-t', it.folder.file(it.fileName).get()) } }
        }
    }

    static String testManifest(String id, String testedId, String runner) {
        """<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="$id">
            <instrumentation android:name="$runner" android:targetPackage="$testedId" />
            <application />
        </manifest>"""
    }
}
