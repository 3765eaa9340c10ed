plugins {
    alias(libs.plugins.android.application)
}

android {
    namespace = "com.example.material"
    compileSdk = 36

    defaultConfig {
        minSdk = 26
        targetSdk = 36
    }
}

dependencies {
    implementation("com.google.android.material:material:1.12.0")
}
