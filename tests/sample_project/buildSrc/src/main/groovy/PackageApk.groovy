import groovy.json.JsonOutput
import org.gradle.api.DefaultTask
import org.gradle.api.file.ConfigurableFileCollection
import org.gradle.api.file.DirectoryProperty
import org.gradle.api.provider.ListProperty
import org.gradle.api.provider.Property
import org.gradle.api.tasks.*
import org.gradle.process.ExecOperations

import javax.inject.Inject

/** Makes a signed, debuggable APK with dx, aapt, zipalign and apksigner. */
abstract class PackageApk extends DefaultTask {
    static final String FRAMEWORK = '/usr/share/android-framework-res/framework-res.apk'

    @Input abstract Property<String> getVariant()
    @Input abstract Property<String> getApplicationId()
    @Input abstract Property<String> getManifest()
    @Input abstract Property<String> getFileName()
    @Input abstract ListProperty<String> getAaptOptions()
    @InputFiles abstract ConfigurableFileCollection getClasses()
    @InputFiles abstract ConfigurableFileCollection getResources()
    @Classpath abstract ConfigurableFileCollection getDexer()
    @Internal abstract Property<File> getKeystore()
    @OutputDirectory abstract DirectoryProperty getFolder()
    @Inject abstract ExecOperations getExec()

    @TaskAction
    void build() {
        def content = new File(temporaryDir, 'content')
        content.mkdirs()
        exec.javaexec {
            it.classpath = dexer
            it.mainClass = 'com.android.dx.command.Main'
            it.args('--dex', '--min-sdk-version=26', "--output=$content/classes.dex")
            it.args(classes.filter { it.exists() })
        }

        def manifestFile = new File(temporaryDir, 'AndroidManifest.xml')
        manifestFile.setText(manifest.get(), 'UTF-8')
        def unaligned = new File(temporaryDir, 'unaligned.apk')
        def resourceOptions = resources.filter { it.exists() }.collectMany { ['-S', it] }
        run('aapt', 'package', '-f', '--debug-mode', '-M', manifestFile, '-I', FRAMEWORK, '-F', unaligned,
            '--rename-manifest-package', applicationId.get(), *aaptOptions.get(), *resourceOptions, content)

        def apk = folder.file(fileName).get().asFile
        run('zipalign', '-f', '4', unaligned, apk)
        if (!keystore.get().exists()) {
            run('keytool', '-genkeypair', '-keystore', keystore.get(), '-storepass', 'android', '-alias', 'debug',
                '-keyalg', 'RSA', '-validity', '10000', '-dname', 'CN=Android Debug')
        }
        run('apksigner', 'sign', '--ks', keystore.get(), '--ks-pass', 'pass:android', apk)

        folder.file('output-metadata.json').get().asFile.text = JsonOutput.prettyPrint(JsonOutput.toJson([
            version: 3,
            artifactType: [type: 'APK', kind: 'Directory'],
            applicationId: applicationId.get(),
            variantName: variant.get(),
            elements: [[type: 'SINGLE', filters: [], outputFile: apk.name]],
        ]))
    }

    void run(Object... words) {
        exec.exec { it.commandLine(words) }
    }
}
