import org.gradle.api.NamedDomainObjectContainer
import org.gradle.api.Project

class Flavor {
    final String name
    String dimension
    String applicationIdSuffix = ''

    Flavor(String name) { this.name = name }
}

class DefaultConfig {
    String applicationId
    int minSdk
    int targetSdk
    int versionCode
    String versionName
    String testInstrumentationRunner
}

/** The `android` block. */
class Android {
    String namespace
    int compileSdk
    List<String> flavorDimensions = []
    DefaultConfig defaultConfig = new DefaultConfig()
    final NamedDomainObjectContainer<Flavor> productFlavors

    Android(Project project) { productFlavors = project.objects.domainObjectContainer(Flavor) }

    List<Flavor> flavors() { productFlavors.toList() ?: [new Flavor('')] }

    void defaultConfig(Closure block) { defaultConfig.with(block) }

    void productFlavors(Closure block) { productFlavors.configure(block) }
}
