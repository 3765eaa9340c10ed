<application android:name=".App" android:label="Probe" android:debuggable="true"
    android:theme="@android:style/Theme.Material.Light.NoActionBar">
  <activity android:name=".Main" android:exported="true">
    <intent-filter>
      <action android:name="android.intent.action.MAIN"/>
      <category android:name="android.intent.category.LAUNCHER"/>
    </intent-filter>
  </activity>
  <activity android:name=".Screen$Second"/>
  <activity android:name=".Screen$Floating" android:theme="@android:style/Theme.Material.Light.Dialog"/>
  <activity android:name=".Screen$Wide" android:screenOrientation="landscape"/>
  <activity android:name=".Screen$Steady" android:configChanges="orientation|screenSize|screenLayout|uiMode"/>
  <activity android:name=".Screen$Single" android:launchMode="singleTask" android:exported="true">
    <intent-filter>
      <action android:name="android.intent.action.VIEW"/>
      <category android:name="android.intent.category.DEFAULT"/>
      <category android:name="android.intent.category.BROWSABLE"/>
      <data android:scheme="https" android:host="*.probe.test" android:pathPrefix="/single"/>
    </intent-filter>
  </activity>
  <service android:name=".Parts$Worker"/>
  <receiver android:name=".Parts$Listener" android:exported="false">
    <intent-filter><action android:name="dev.probe.PING"/></intent-filter>
  </receiver>
  <provider android:name=".Parts$Words" android:authorities="dev.probe.words" android:exported="false"/>
</application>
